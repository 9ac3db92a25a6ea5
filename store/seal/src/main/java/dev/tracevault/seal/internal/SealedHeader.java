package dev.tracevault.seal.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.Digests;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The start of a sealed file: {@code magic (8) | length (4) | JSON | SHA-256 of those (32)}. The digest distinguishes
 * damage from a wrong key. It is also associated data of every part, which authenticates the header.
 */
public final class SealedHeader {
    public static final int MAGIC_BYTES = 8;

    static final String KEY_CONTEXT = "tracevault file key";

    private static final byte[] MAGIC = "\211TVSEAL\n".getBytes(ISO_8859_1);
    private static final int FORMAT = 1;
    private static final int DIGEST_BYTES = 32;
    private static final int MAX_JSON_BYTES = 64 << 10;
    private static final int MIN_PART_BYTES = 1 << 10;

    final SealCipher cipher;
    final boolean compressed;
    final int partBytes;

    private final byte[] bytes;
    private final JsonObject key;
    private final String wrappedFileKey;

    private SealedHeader(byte[] json) {
        JsonObject fields = JsonObject.parse(json, "its header", FORMAT);
        bytes = frame(json);
        cipher = fields.parsed("cipher", SealCipher::named);
        compressed = fields.flag("zstd");
        partBytes = fields.numberWithin("partBytes", MIN_PART_BYTES, SealOptions.PART_BYTES);
        key = fields.object("key");
        wrappedFileKey = fields.base64Text("fileKey");
    }

    static SealedHeader create(SealingKey key, SecretKey fileKey, SealOptions options) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("format", FORMAT);
        json.put("cipher", options.cipher().toString());
        json.put("zstd", options.compressed());
        json.put("partBytes", options.partBytes());
        json.put("key", new TreeMap<>(key.description()));
        json.put("fileKey", key.key().wrapToText(fileKey, KEY_CONTEXT));
        return new SealedHeader(JsonObject.toBytes(json));
    }

    public static boolean isAtStartOf(byte[] start) {
        return start.length >= MAGIC_BYTES && Arrays.equals(start, 0, MAGIC_BYTES, MAGIC, 0, MAGIC_BYTES);
    }

    static SealedHeader read(InputStream in) throws IOException {
        if (!isAtStartOf(in.readNBytes(MAGIC_BYTES))) {
            throw SealDamageException.notSealed();
        }
        byte[] field = in.readNBytes(Integer.BYTES);
        int length = field.length == Integer.BYTES ? ByteBuffer.wrap(field).getInt() : 0;
        byte[] json = in.readNBytes(length < 0 || length > MAX_JSON_BYTES ? 0 : length);
        if (length != json.length || !Arrays.equals(in.readNBytes(DIGEST_BYTES), digestIn(frame(json)))) {
            throw SealDamageException.of("its header is altered or cut short");
        }
        try {
            return new SealedHeader(json);
        } catch (TracevaultException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    byte[] bytes() {
        return bytes.clone();
    }

    int length() {
        return bytes.length;
    }

    JsonObject key() {
        return key;
    }

    String wrappedFileKey() {
        return wrappedFileKey;
    }

    byte[] associatedData(long partNumber) {
        return ByteBuffer.allocate(DIGEST_BYTES + Long.BYTES)
                .put(digestIn(bytes))
                .putLong(partNumber)
                .array();
    }

    private static byte[] frame(byte[] json) {
        ByteBuffer framed = ByteBuffer.allocate(MAGIC_BYTES + Integer.BYTES + json.length + DIGEST_BYTES);
        framed.put(MAGIC).putInt(json.length).put(json);
        MessageDigest digest = Digests.sha256();
        digest.update(framed.array(), 0, framed.position());
        return framed.put(digest.digest()).array();
    }

    private static byte[] digestIn(byte[] framed) {
        return Arrays.copyOfRange(framed, framed.length - DIGEST_BYTES, framed.length);
    }
}
