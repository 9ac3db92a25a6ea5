package dev.tracevault.cluster.internal.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.cluster.SealedInputFormat;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.seal.Seal;
import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.Parts;
import dev.tracevault.seal.internal.SealCipher;
import dev.tracevault.seal.internal.SealOptions;
import dev.tracevault.seal.internal.SealedWriter;
import dev.tracevault.seal.internal.SealingKey;
import dev.tracevault.seal.internal.SealingStream;
import dev.tracevault.testing.Moto;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.mapreduce.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SealedInputFormatTest {
    private static final int PART_BYTES = 1024;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {700, 1100, 5000, 1 << 20})
    void anySplitSizeGivesEachLineOnce(int splitBytes) throws Exception {
        String text = text();
        assertThat(lines(seal(text.getBytes(UTF_8), false), splitBytes))
                .isEqualTo(text.lines().toList());
        assertThat(lines(seal(text.getBytes(UTF_8), true), splitBytes))
                .isEqualTo(text.lines().toList());
    }

    @Test
    void lineEndsMayFallOnEitherSideOfAPartsEdge() throws Exception {
        for (int length = PART_BYTES - 3; length <= PART_BYTES; length++) {
            String text = "a".repeat(length) + "\r\n\n" + "b".repeat(PART_BYTES) + "\nlast";
            assertThat(lines(seal(text.getBytes(UTF_8), false), 900))
                    .isEqualTo(text.lines().toList());
        }
    }

    @Test
    void aCompressedOriginalIsReadOnce() throws Exception {
        assertThat(lines(seal(Splits.gzip(text().getBytes(UTF_8)), false), 1100))
                .isEqualTo(text().lines().toList());
    }

    @Test
    void emptyFilesAndByteOrderMarksGiveNoText() throws Exception {
        assertThat(lines(seal(new byte[0], false), 100)).isEmpty();
        assertThat(lines(seal("\uFEFFone\n".getBytes(UTF_8), false), 100)).containsExactly("one");
    }

    @Test
    void onlyALeadingByteOrderMarkIsRemovedAndOffsetsCountIt() throws Exception {
        Job job = Splits.job(seal("\uFEFFone\n\uFEFFtwo\n".getBytes(UTF_8), false), 5000);
        SealedInputFormat.lendKeys(job, folder.resolve("keystore"));

        assertThat(Splits.read(new SealedInputFormat(), job, (offset, line) -> offset + " " + line))
                .containsExactly("0 one", "7 \uFEFFtwo");
    }

    @Test
    void damageFailsTheTask() throws Exception {
        Path file = seal(text().getBytes(UTF_8), false);
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 2] ^= 1;
        Files.write(file, bytes);
        assertThatThrownBy(() -> lines(file, 5000)).hasMessageContainingAll(file.toString(), "part");
        Files.writeString(file, "plain text\n");
        assertThatThrownBy(() -> lines(file, 5000)).hasMessageContaining("not a sealed file");
    }

    @Test
    void theKeyTravelsInTheCredentialsOnly() throws Exception {
        Path file = folder.resolve("log.sealed");
        try (OutputStream out = Seal.withPassphrase("correct horse").newSealingStream(Files.newOutputStream(file))) {
            out.write("one\n".getBytes(UTF_8));
        }
        Job job = Splits.job(file, 5000);
        assertThatThrownBy(() -> read(job)).hasMessageContaining("wrong key");
        Map<String, String> settings = job.getConfiguration().getPropsWithPrefix("");
        SealedInputFormat.lendKeysOfPassphrase(job, "correct horse");
        assertThat(read(job)).containsExactly("one");
        assertThat(job.getConfiguration().getPropsWithPrefix("")).isEqualTo(settings);
    }

    @Test
    void aTaskAsksTheKmsItself() throws Exception {
        Path file = folder.resolve("log.sealed");
        String masterKey = Moto.shared().newMasterKey();
        try (OutputStream out = Seal.withMasterKey(masterKey).newSealingStream(Files.newOutputStream(file))) {
            out.write("one\n".getBytes(UTF_8));
        }
        assertThat(read(Splits.job(file, 5000))).containsExactly("one");
    }

    private static String text() {
        Random random = new Random(1);
        return IntStream.range(0, 300)
                .mapToObj(number -> random.ints(number % 97 == 5 ? 3000 : random.nextInt(20), 0, 16)
                                .mapToObj(Integer::toHexString)
                                .collect(Collectors.joining())
                        + (random.nextBoolean() ? "\n" : "\r\n"))
                .collect(Collectors.joining());
    }

    private Path seal(byte[] original, boolean zstd) throws IOException {
        return sealInSmallParts(folder, original, zstd);
    }

    static Path sealInSmallParts(Path folder, byte[] original, boolean zstd) throws IOException {
        Path file = folder.resolve("log.sealed");
        Parts parts = Parts.create(
                SealingKey.ofMasterKey("keystore:", Keystore.at(folder.resolve("keystore"))),
                new SealOptions(SealCipher.AES_256_GCM, zstd, PART_BYTES, 1));
        OutputStream stored = Files.newOutputStream(file);
        try (OutputStream out =
                new SealingStream(new SealedWriter(parts, Destination.of(stored), 1, bytes -> {}), stored)) {
            out.write(original);
        }
        return file;
    }

    private List<String> lines(Path file, int splitBytes) throws Exception {
        Job job = Splits.job(file, splitBytes);
        SealedInputFormat.lendKeys(job, folder.resolve("keystore"));
        return read(job);
    }

    private static List<String> read(Job job) throws Exception {
        return Splits.read(new SealedInputFormat(), job, (offset, line) -> line.toString());
    }
}
