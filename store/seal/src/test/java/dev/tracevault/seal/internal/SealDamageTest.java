package dev.tracevault.seal.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.testing.Frames;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SealDamageTest {
    private static final int PART_BYTES = 1024;
    private static final byte[] PLAIN = SealedSamples.plain(2100);

    @ParameterizedTest
    @CsvSource({"AES_256_GCM, false", "AES_256_GCM, true", "AES_CBC, false", "DES_CBC, true"})
    void everyFlipCutAndExtensionIsDamage(SealCipher cipher, boolean compressed) throws IOException {
        byte[] sealed = SealedSamples.seal(PLAIN, new SealOptions(cipher, compressed, PART_BYTES, 1));
        for (int at = 0; at < sealed.length; at++) {
            byte[] flipped = sealed.clone();
            flipped[at] ^= (byte) (1 << (at % 8));
            assertDamaged(flipped);
            assertDamaged(Arrays.copyOf(sealed, at));
        }
        assertDamaged(Frames.join(sealed, new byte[1]));
        assertDamaged(Frames.join(sealed, sealed));
    }

    @ParameterizedTest
    @EnumSource(SealCipher.class)
    void partsCannotBeMovedDroppedOrBorrowed(SealCipher cipher) throws IOException {
        SealOptions options = new SealOptions(cipher, false, PART_BYTES, 1);
        List<byte[]> ours = pieces(SealedSamples.seal(PLAIN, options));
        List<byte[]> theirs = pieces(SealedSamples.seal(PLAIN, options));

        assertThat(SealedSamples.unsealAsFile(pick(ours, 0, 1, 2, 3, 4))).isEqualTo(PLAIN);
        assertDamaged(pick(ours, 0, 2, 1, 3, 4));
        assertDamaged(pick(ours, 0, 1, 1, 3, 4));
        assertDamaged(pick(ours, 0, 1, 2, 4));
        assertDamaged(pick(ours, 0, 4));
        for (int piece = 0; piece < ours.size(); piece++) {
            List<byte[]> mixed = new ArrayList<>(ours);
            mixed.set(piece, theirs.get(piece));
            assertDamaged(pick(mixed, 0, 1, 2, 3, 4));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'\"partBytes\" : 1024', '\"partBytes\" : 2000000000', partBytes",
        "'\"passes\" : 3', '\"passes\" : 900000', passes",
        "65536, 900000000, memoryKib",
        "'\"format\" : 1', '\"format\" : 2', newer tracevault"
    })
    void aHeaderCannotAskForTooMuch(String sound, String greedy, String message) throws Exception {
        byte[] header = pieces(SealedSamples.seal(PLAIN, new SealOptions(SealCipher.AES_256_GCM, false, PART_BYTES, 1)))
                .get(0);
        byte[] json = new String(header, 12, header.length - 44, UTF_8)
                .replace(sound, greedy)
                .getBytes(UTF_8);
        byte[] framed = Frames.join(Arrays.copyOf(header, 8), Frames.i32(json.length), json);
        byte[] forged = Frames.join(framed, MessageDigest.getInstance("SHA-256").digest(framed));

        assertThatThrownBy(() -> SealedSamples.unsealAsStream(forged, 1))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(message);
    }

    /** Any bytes that a stream returned before it failed must match the start of the original. */
    private static void assertDamaged(byte[] sealed) {
        assertThatThrownBy(() -> SealedSamples.unsealAsFile(sealed)).isInstanceOf(SealDamageException.class);
        ByteArrayOutputStream released = new ByteArrayOutputStream();
        assertThatThrownBy(() -> UnsealingStream.open(new ByteArrayInputStream(sealed), SealedSamples.RING, 1)
                        .transferTo(released))
                .isInstanceOf(SealDamageException.class);
        assertThat(released.toByteArray()).isEqualTo(Arrays.copyOf(PLAIN, released.size()));
    }

    /** The header, each part, and the index. */
    private static List<byte[]> pieces(byte[] sealed) {
        ByteBuffer in = ByteBuffer.wrap(sealed);
        int at = 12 + in.getInt(8) + 32;
        List<byte[]> pieces = new ArrayList<>(List.of(Arrays.copyOf(sealed, at)));
        for (; in.getInt(at) != 0; at += 4 + in.getInt(at)) {
            pieces.add(Arrays.copyOfRange(sealed, at, at + 4 + in.getInt(at)));
        }
        pieces.add(Arrays.copyOfRange(sealed, at, sealed.length));
        return pieces;
    }

    private static byte[] pick(List<byte[]> pieces, int... order) {
        return Frames.join(IntStream.of(order).mapToObj(pieces::get).toArray());
    }
}
