package dev.tracevault.seal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.jr.ob.JSON;
import com.google.crypto.tink.StreamingAead;
import com.google.crypto.tink.subtle.AesGcmHkdfStreaming;
import com.google.crypto.tink.subtle.AesGcmJce;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SealTest {
    private static final byte[] PLAIN = new byte[(16 << 20) + 300_000];

    static {
        new Random(1).nextBytes(PLAIN);
    }

    @TempDir
    Path folder;

    @Test
    void streamsAndChannelsReadWhatWasWritten() throws IOException {
        Seal seal = Seal.withKeystore(folder.resolve("keystore")).compressed();
        Path sealed = write(seal);

        try (InputStream in = seal.newUnsealingStream(Files.newInputStream(sealed))) {
            assertThat(Arrays.mismatch(in.readAllBytes(), PLAIN)).isEqualTo(-1);
        }
        try (SeekableByteChannel channel = seal.newUnsealingChannel(Files.newByteChannel(sealed))) {
            ByteBuffer across = ByteBuffer.allocateDirect(100);
            assertThat(channel.position((16 << 20) - 50).read(across)).isEqualTo(100);
            assertThat(across.flip()).isEqualTo(ByteBuffer.wrap(PLAIN, (16 << 20) - 50, 100));
            assertThat(channel.position(channel.size()).read(across)).isEqualTo(-1);
        }
    }

    @Test
    void aWrongKeyIsNotDamage() throws IOException {
        Path sealed = write(Seal.withPassphrase("right"));
        for (Seal other : List.of(Seal.withPassphrase("wrong"), Seal.withKeystore(folder.resolve("keystore")))) {
            assertThatThrownBy(() -> other.newUnsealingChannel(Files.newByteChannel(sealed)))
                    .isInstanceOf(WrongKeyException.class);
            assertThatThrownBy(() -> other.newUnsealingStream(new ByteArrayInputStream(Files.readAllBytes(sealed))))
                    .isInstanceOf(WrongKeyException.class);
        }
    }

    @Test
    void damageIsReportedOnOpeningAndOnReading() throws IOException {
        Seal seal = Seal.withKeystore(folder.resolve("keystore"));
        Path sealed = write(seal);
        byte[] bytes = Files.readAllBytes(sealed);
        bytes[bytes.length / 2] ^= 1;
        Files.write(sealed, bytes);

        try (InputStream in = seal.newUnsealingStream(Files.newInputStream(sealed));
                SeekableByteChannel channel = seal.newUnsealingChannel(Files.newByteChannel(sealed))) {
            assertThatThrownBy(in::readAllBytes)
                    .isInstanceOf(DamagedFileException.class)
                    .hasMessageContaining("part 0 was altered");
            assertThatThrownBy(() -> channel.read(ByteBuffer.allocate(1))).isInstanceOf(DamagedFileException.class);
        }

        Files.writeString(sealed, "not a sealed file");
        assertThatThrownBy(() -> seal.newUnsealingChannel(Files.newByteChannel(sealed)))
                .isInstanceOf(DamagedFileException.class);
        assertThatThrownBy(() -> seal.newUnsealingStream(new ByteArrayInputStream(new byte[9])))
                .isInstanceOf(DamagedFileException.class);
    }

    /** Follows docs/internals/formats.md, and uses nothing of ours. */
    @Test
    void tinkDecryptsItFromTheDocumentedFormat() throws Exception {
        Path keystore = folder.resolve("keystore");
        DataInputStream in =
                new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(write(Seal.withKeystore(keystore)))));

        assertThat(in.readNBytes(8)).asHexString().isEqualTo("8954565345414C0A");
        Map<String, Object> header = JSON.std.mapFrom(in.readNBytes(in.readInt()));
        byte[] digest = in.readNBytes(32);
        byte[] envelope = base64(((Map<?, ?>) header.get("key")).get("envelope"));
        byte[] masterKey = ((List<?>) JSON.std.mapFrom(keystore.toFile()).get("keys"))
                .stream()
                        .map(key -> (Map<?, ?>) key)
                        .filter(key -> key.get("id").equals(HexFormat.of().formatHex(envelope, 0, 8)))
                        .map(key -> base64(key.get("secret")))
                        .findFirst()
                        .orElseThrow();
        byte[] envelopeKey =
                unwrap(masterKey, Arrays.copyOfRange(envelope, 8, envelope.length), "tracevault envelope sealed seal");
        byte[] fileKey = unwrap(envelopeKey, base64(header.get("fileKey")), "tracevault file key");
        StreamingAead tink = new AesGcmHkdfStreaming(fileKey, "HmacSha256", 32, 262_144, 0);

        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        ByteBuffer expectedIndex = ByteBuffer.allocate(16).putLong(PLAIN.length);
        long number = 0;
        for (int length = in.readInt(); length != 0; length = in.readInt()) {
            plain.write(decrypt(tink, in.readNBytes(length), digest, number++));
            expectedIndex.putInt(length);
        }
        int indexLength = in.readInt();

        assertThat(Arrays.mismatch(plain.toByteArray(), PLAIN)).isEqualTo(-1);
        assertThat(decrypt(tink, in.readNBytes(indexLength), digest, -1)).isEqualTo(expectedIndex.array());
        assertThat(in.readInt()).isEqualTo(indexLength);
        assertThat(in.read()).isEqualTo(-1);
    }

    private Path write(Seal seal) throws IOException {
        Path sealed = folder.resolve("sealed");
        try (OutputStream out = seal.newSealingStream(Files.newOutputStream(sealed))) {
            new ByteArrayInputStream(PLAIN).transferTo(out);
        }
        return sealed;
    }

    private static byte[] decrypt(StreamingAead tink, byte[] ciphertext, byte[] digest, long number) throws Exception {
        byte[] associatedData =
                ByteBuffer.allocate(40).put(digest).putLong(number).array();
        return tink.newDecryptingStream(new ByteArrayInputStream(ciphertext), associatedData)
                .readAllBytes();
    }

    private static byte[] unwrap(byte[] key, byte[] wrapped, String associatedData) throws Exception {
        return new AesGcmJce(key).decrypt(wrapped, associatedData.getBytes(UTF_8));
    }

    private static byte[] base64(Object text) {
        return Base64.getDecoder().decode((String) text);
    }
}
