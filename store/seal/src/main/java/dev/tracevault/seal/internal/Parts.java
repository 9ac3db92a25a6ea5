package dev.tracevault.seal.internal;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import dev.tracevault.keys.internal.secret.SecretKey;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;

/**
 * Seals and opens the parts of one file, in any order and on any thread. A stored part is {@code length (4) | ciphertext}.
 */
public final class Parts {
    /** The index is sealed as the part of this number. */
    static final long INDEX = -1;

    private static final int ZSTD_LEVEL = 3;

    private final SealedHeader header;
    private final SecretKey fileKey;
    private final PartCipher cipher;

    private Parts(SealedHeader header, SecretKey fileKey) {
        this.header = header;
        this.fileKey = fileKey;
        try {
            this.cipher = header.cipher.keyed(fileKey);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The parts of a new file, with a new file key. */
    public static Parts create(SealingKey key, SealOptions options) {
        SecretKey fileKey = SecretKey.generate();
        return new Parts(SealedHeader.create(key, fileKey, options), fileKey);
    }

    /** Reads a file's header, and gets its key. */
    static Parts read(InputStream sealed, KeyRing keys) throws IOException {
        SealedHeader header = SealedHeader.read(sealed);
        return new Parts(header, keys.fileKey(header));
    }

    SecretKey fileKey() {
        return fileKey;
    }

    SealedHeader header() {
        return header;
    }

    /** Whether a part passes through a small buffer, rather than being held whole. */
    boolean areStreamed() {
        return header.cipher == SealCipher.AES_256_GCM && !header.compressed;
    }

    /** How many times a part that is held whole may be in memory at once. */
    int copiesHeld() {
        return OrderedTasks.COPIES_OF_A_PART + (header.compressed ? 1 : 0);
    }

    /** The stored size of a part. It is exact, unless parts are compressed, in which case it is an upper bound. */
    int maxStoredBytes(int plainBytes) {
        return Integer.BYTES
                + cipher.sealedBytes(header.compressed ? (int) Zstd.compressBound(plainBytes) : plainBytes);
    }

    void seal(long number, InputStream plain, int length, OutputStream out) throws IOException {
        if (header.compressed) {
            byte[] whole = new byte[length];
            new DataInputStream(plain).readFully(whole);
            byte[] packed = new byte[(int) Zstd.compressBound(length)];
            int packedBytes = (int) Zstd.compress(packed, whole, ZSTD_LEVEL);
            encrypt(number, new ByteArrayInputStream(packed), packedBytes, out);
        } else {
            encrypt(number, plain, length, out);
        }
    }

    /** Fails unless a part's length field is within what its header allows. */
    void checkLength(long number, int sealedBytes) throws SealDamageException {
        if (sealedBytes < cipher.sealedBytes(1)
                || sealedBytes
                        > maxStoredBytes(number == INDEX ? PartIndex.MAX_BYTES : header.partBytes) - Integer.BYTES) {
            throw SealDamageException.inPart(number);
        }
    }

    /** Takes a part's ciphertext, and writes only bytes that have been authenticated. */
    void open(long number, InputStream sealed, int sealedBytes, OutputStream out) throws IOException {
        if (!header.compressed) {
            decrypt(number, sealed, sealedBytes, out);
            return;
        }
        Buffer packed = new Buffer(sealedBytes);
        decrypt(number, sealed, sealedBytes, packed);
        long length = Zstd.getFrameContentSize(packed.array(), 0, packed.size());
        if (length < 1 || length > header.partBytes) {
            throw SealDamageException.inPart(number);
        }
        byte[] plain = new byte[(int) length];
        try {
            Zstd.decompressByteArray(plain, 0, plain.length, packed.array(), 0, packed.size());
        } catch (ZstdException e) {
            throw SealDamageException.inPart(number);
        }
        out.write(plain);
    }

    void encrypt(long number, InputStream plain, int length, OutputStream out) throws IOException {
        out.write(ByteBuffer.allocate(Integer.BYTES)
                .putInt(cipher.sealedBytes(length))
                .array());
        try {
            cipher.seal(header.associatedData(number), plain, length, out);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    void decrypt(long number, InputStream sealed, int sealedBytes, OutputStream out) throws IOException {
        checkLength(number, sealedBytes);
        try {
            cipher.open(header.associatedData(number), sealed, sealedBytes, out);
        } catch (GeneralSecurityException e) {
            throw SealDamageException.inPart(number);
        }
    }
}
