package dev.tracevault.seal.internal;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.seal.internal.files.Sealing;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntConsumer;

/** Sealed bytes under one key, with parts as small as a test likes. */
final class SealedSamples {
    static final SealingKey KEY = SealingKey.ofPassphrase("correct horse");
    static final KeyRing RING = KeyRing.ofPassphrase(() -> Optional.of("correct horse"));

    private SealedSamples() {}

    /** Returns bytes that compress well but do not repeat. */
    static byte[] plain(int length) {
        byte[] bytes = new byte[length];
        Random random = new Random(length);
        for (int at = 0; at < length; at += 3) {
            bytes[at] = (byte) random.nextInt();
        }
        return bytes;
    }

    static byte[] seal(byte[] plain, SealOptions options) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new Sealing(() -> KEY, options)
                .convert(new ByteArrayInputStream(plain), Destination.of(out), options.threads(), bytes -> {});
        return out.toByteArray();
    }

    static byte[] unsealAsStream(byte[] sealed, int threads) throws IOException {
        try (InputStream in = UnsealingStream.open(new ByteArrayInputStream(sealed), RING, threads)) {
            return in.readAllBytes();
        }
    }

    static byte[] unsealAsFile(byte[] sealed) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (SealedFile file = SealedFile.open(inMemory(sealed, count -> {}), RING)) {
            file.unseal(0, file.size(), Destination.of(out), 1, bytes -> {});
        }
        return out.toByteArray();
    }

    static RandomInput inMemory(byte[] bytes, IntConsumer reads) {
        return new RandomInput() {
            @Override
            public long size() {
                return bytes.length;
            }

            @Override
            public void readFully(long position, byte[] into, int offset, int length) throws IOException {
                if (position + length > bytes.length) {
                    throw new EOFException();
                }
                reads.accept(length);
                System.arraycopy(bytes, (int) position, into, offset, length);
            }

            @Override
            public void close() {}
        };
    }
}
