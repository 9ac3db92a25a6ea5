package dev.tracevault.seal.internal;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * The end of a sealed file: {@code zero (4) | length (4) | ciphertext | length again (4)}. It holds the size of the original
 * (8), and the length of each part's ciphertext (4).
 */
record PartIndex(long plainBytes, List<Integer> sealedLengths) {
    static final int MAX_PARTS = 1 << 20;
    static final int MAX_BYTES = Long.BYTES + Integer.BYTES * MAX_PARTS;

    /** Reads the index. The input must be just past the zero that marks the end of the parts. */
    static PartIndex read(Parts parts, DataInputStream in) throws IOException {
        Buffer plain = new Buffer(0);
        try {
            int length = in.readInt();
            parts.decrypt(Parts.INDEX, in, length, plain);
            if (in.readInt() != length
                    || in.read() >= 0
                    || plain.size() < Long.BYTES
                    || plain.size() % Integer.BYTES != 0) {
                throw SealDamageException.cutOrExtended();
            }
        } catch (EOFException e) {
            throw SealDamageException.cutOrExtended();
        }
        ByteBuffer fields = ByteBuffer.wrap(plain.array(), 0, plain.size());
        long plainBytes = fields.getLong();
        List<Integer> lengths = Stream.generate(fields::getInt)
                .limit(fields.remaining() / Integer.BYTES)
                .toList();
        long partBytes = parts.header().partBytes;
        if (plainBytes < 0
                || plainBytes > lengths.size() * partBytes
                || plainBytes <= (lengths.size() - 1) * partBytes) {
            throw SealDamageException.cutOrExtended();
        }
        for (int number = 0; number < lengths.size(); number++) {
            parts.checkLength(number, lengths.get(number));
        }
        return new PartIndex(plainBytes, lengths);
    }

    byte[] seal(Parts parts) throws IOException {
        ByteBuffer fields = ByteBuffer.allocate(Long.BYTES + Integer.BYTES * sealedLengths.size())
                .putLong(plainBytes);
        sealedLengths.forEach(fields::putInt);
        Buffer stored = new Buffer(0);
        DataOutputStream out = new DataOutputStream(stored);
        out.writeInt(0);
        parts.encrypt(Parts.INDEX, new ByteArrayInputStream(fields.array()), fields.capacity(), out);
        out.writeInt(stored.size() - 2 * Integer.BYTES);
        return stored.toByteArray();
    }
}
