package dev.tracevault.seal.internal;

import com.google.crypto.tink.subtle.AesGcmHkdfStreaming;
import com.google.crypto.tink.subtle.StreamSegmentDecrypter;
import com.google.crypto.tink.subtle.StreamSegmentEncrypter;
import dev.tracevault.keys.internal.secret.SecretKey;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;

/**
 * A part is one of Tink's AES-GCM-HKDF streams. Tink is given a segment at a time, which spares the copies that its own
 * streams make and keeps the data in the CPU's cache.
 */
final class GcmCipher implements PartCipher {
    static final int SEGMENT_BYTES = 256 << 10;

    private static final int KEY_BYTES = 32;
    private static final ThreadLocal<byte[][]> BUFFERS = ThreadLocal.withInitial(() -> new byte[2][SEGMENT_BYTES]);

    private final AesGcmHkdfStreaming tink;

    GcmCipher(SecretKey fileKey) throws GeneralSecurityException {
        tink = new AesGcmHkdfStreaming(fileKey.exposeBytes(), "HmacSha256", KEY_BYTES, SEGMENT_BYTES, 0);
    }

    @Override
    public int sealedBytes(int plainBytes) {
        int framed = tink.getHeaderLength() + plainBytes;
        int segments = (framed + tink.getPlaintextSegmentSize() - 1) / tink.getPlaintextSegmentSize();
        return framed + segments * tink.getCiphertextOverhead();
    }

    @Override
    public void seal(byte[] associatedData, InputStream plain, int length, OutputStream out)
            throws IOException, GeneralSecurityException {
        NativeAesGcm.installFor(length);
        StreamSegmentEncrypter encrypter = tink.newStreamSegmentEncrypter(associatedData);
        byte[] header = new byte[tink.getHeaderLength()];
        encrypter.getHeader().get(header);
        out.write(header);
        // The stream's header counts towards the size of the first segment.
        int room = tink.getPlaintextSegmentSize() - header.length;
        for (int left = length; left > 0; room = tink.getPlaintextSegmentSize()) {
            ByteBuffer segment = read(plain, Math.min(left, room));
            left -= segment.remaining();
            ByteBuffer result = ByteBuffer.wrap(BUFFERS.get()[1]);
            encrypter.encryptSegment(segment, left == 0, result);
            out.write(result.array(), 0, result.position());
        }
    }

    @Override
    public void open(byte[] associatedData, InputStream sealed, int length, OutputStream out)
            throws IOException, GeneralSecurityException {
        NativeAesGcm.installFor(length);
        StreamSegmentDecrypter decrypter = tink.newStreamSegmentDecrypter();
        decrypter.init(read(sealed, tink.getHeaderLength()), associatedData);
        int room = SEGMENT_BYTES - tink.getHeaderLength();
        for (int left = length - tink.getHeaderLength(), number = 0; left > 0; room = SEGMENT_BYTES, number++) {
            ByteBuffer segment = read(sealed, Math.min(left, room));
            if (segment.remaining() < tink.getCiphertextOverhead()) {
                throw new GeneralSecurityException("a segment is shorter than its tag");
            }
            left -= segment.remaining();
            ByteBuffer result = ByteBuffer.wrap(BUFFERS.get()[1]);
            decrypter.decryptSegment(segment, number, left == 0, result);
            out.write(result.array(), 0, result.position());
        }
    }

    private static ByteBuffer read(InputStream in, int count) throws IOException {
        byte[] buffer = BUFFERS.get()[0];
        new DataInputStream(in).readFully(buffer, 0, count);
        return ByteBuffer.wrap(buffer, 0, count);
    }
}
