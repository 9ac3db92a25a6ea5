package dev.tracevault.vault.file;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.io.JsonObject;
import dev.tracevault.model.Digests;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/** A run of a data file's bytes, with their SHA-256 in hex. It can be read and checked without the blocks around it. */
public record Extent(long offset, int length, String digest) implements Serializable {
    /** The length of what {@link #writeTo} writes. */
    static final int BYTES = Long.BYTES + Integer.BYTES + 32;

    static Extent of(long offset, byte[] bytes) {
        return new Extent(offset, bytes.length, Digests.sha256Hex(bytes));
    }

    static Extent fromJson(JsonObject json) {
        return new Extent(json.number("offset"), json.smallNumber("length"), json.text("digest"));
    }

    static Extent readFrom(ByteBuffer in) {
        long offset = in.getLong();
        int length = in.getInt();
        byte[] digest = new byte[32];
        in.get(digest);
        return new Extent(offset, length, HexFormat.of().formatHex(digest));
    }

    Map<String, Object> toJson() {
        return new TreeMap<>(Map.of("offset", offset, "length", length, "digest", digest));
    }

    void writeTo(DataOutput out) throws IOException {
        out.writeLong(offset);
        out.writeInt(length);
        out.write(HexFormat.of().parseHex(digest));
    }

    byte[] read(RandomInput input) throws IOException {
        byte[] bytes = new byte[length];
        input.readFully(offset, bytes, 0, length);
        if (!Digests.sha256Hex(bytes).equals(digest)) {
            throw CheckedFile.altered(offset, length);
        }
        return bytes;
    }
}
