package dev.tracevault.cluster.internal.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.cluster.CaptureInputFormat;
import dev.tracevault.cluster.PacketWritable;
import dev.tracevault.cluster.SealedInputFormat;
import dev.tracevault.seal.Seal;
import dev.tracevault.seal.internal.SealDamageException;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.Recording;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CaptureInputFormatTest {
    private static final int PACKETS = 120;

    @TempDir
    Path folder;

    private final Recording recording = new Recording();
    private final List<String> expected = new ArrayList<>();

    /** Most payloads are captures themselves. */
    CaptureInputFormatTest() {
        Random random = new Random(7);
        for (int number = 0; number < PACKETS; number++) {
            Recording inner = new Recording();
            for (int count = random.nextInt(8); count > 0; count--) {
                inner.ip(count, Frames.ip("10.9.9.9", "10.9.9.8", 17, Frames.udp(9, 9, new byte[count * 4])));
            }
            byte[] payload = number % 2 == 0 ? inner.pcap() : inner.pcapng(ByteOrder.LITTLE_ENDIAN, 6);
            byte[] frame =
                    Frames.ethernet(Frames.ip("10.0.0.1", "10.0.0.2", 17, Frames.udp(1000 + number, 53, payload)));
            recording.frame(number, frame);
            expected.add(
                    (Recording.START_MICROS + number) * 1000 + "\t10.0.0.1\t" + (1000 + number) + "\t10.0.0.2\t53\t17\t"
                            + frame.length + " " + ByteBuffer.wrap(frame).hashCode());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {97, 1000, 9999, 1 << 20})
    void anySplitSizeGivesEachPacketOnce(int splitBytes) throws Exception {
        assertThat(read(job(recording.pcap(), splitBytes))).isEqualTo(expected);
        byte[] sections = Frames.join(
                recording.slice(0, 40).pcapng(ByteOrder.LITTLE_ENDIAN, 6),
                recording.slice(40, 80).pcapng(ByteOrder.BIG_ENDIAN, 9),
                recording.slice(80, PACKETS).pcapng(ByteOrder.LITTLE_ENDIAN, 7));
        assertThat(read(job(sections, splitBytes))).isEqualTo(expected);
        byte[] joined = Frames.join(
                recording.slice(0, 40).pcap(), recording.slice(40, PACKETS).pcap(ByteOrder.BIG_ENDIAN, true));
        Job job = job(joined, splitBytes);
        assertThat(read(job)).isEqualTo(expected);
        assertThat(read(job)).as("from the kept index").isEqualTo(expected);
    }

    @Test
    void realCapturesReadAlikeInSplitsAndWhole() throws Exception {
        try (Stream<Path> files = Files.walk(Outside.corpus("captures"))) {
            int compared = 0;
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                byte[] bytes = Files.readAllBytes(file);
                if (CaptureFormat.of(bytes).isPresent()) {
                    Job whole = allowingDamage(job(bytes, Integer.MAX_VALUE));
                    assertThat(read(allowingDamage(job(bytes, bytes.length / 5 + 1))))
                            .as(file.toString())
                            .isEqualTo(read(whole));
                    compared++;
                }
            }
            assertThat(compared).isPositive();
        }
    }

    @Test
    void theIndexIsMadeOnceAndAgainWhenEitherFileChanges() throws Exception {
        Job job = job(recording.slice(0, 100).pcap(), 5000);
        Path index = folder.resolve(".capture.tvindex");
        assertThat(new CaptureInputFormat().getSplits(job)).hasSizeGreaterThan(5);
        Files.setLastModifiedTime(index, FileTime.fromMillis(0));
        read(job);
        assertThat(Files.getLastModifiedTime(index).toMillis()).isZero();

        Files.delete(folder.resolve("..capture.tvindex.crc"));
        Files.writeString(index, Files.readString(index).replace("0\n", "1\n"));
        assertThat(read(job)).isEqualTo(expected.subList(0, 100));

        List<InputSplit> stale = new CaptureInputFormat().getSplits(job);
        assertThat(read(job(recording.slice(3, PACKETS).pcap(), 5000))).isEqualTo(expected.subList(3, PACKETS));
        assertThatThrownBy(() -> Splits.read(new CaptureInputFormat(), stale, job, (offset, packet) -> ""))
                .hasMessageContaining("has changed");
    }

    @Test
    void aSplitThatEndsWithinARecordFails() throws Exception {
        Job job = job(recording.pcap(), 5000);
        List<InputSplit> splits = new CaptureInputFormat().getSplits(job);
        IndexedSplit first = (IndexedSplit) splits.get(0);
        first.to = new SyncPoint(first.to.offset() + 1, first.to.state());
        assertThatThrownBy(() -> Splits.read(new CaptureInputFormat(), splits, job, (offset, packet) -> ""))
                .hasMessageContainingAll("no record ends at", ".capture.tvindex");
    }

    @Test
    void theIndexMayGoElsewhereOrNowhere() throws Exception {
        Job job = job(recording.pcap(), 5000);
        job.getConfiguration()
                .set(
                        "tracevault.input.index-folder",
                        folder.resolve("capture/no-folder").toString());
        assertThat(read(job)).isEqualTo(expected);
        job.getConfiguration()
                .set("tracevault.input.index-folder", folder.resolve("indexes").toString());
        assertThat(read(job)).isEqualTo(expected);
        assertThat(folder.resolve("indexes")).isDirectoryContaining("glob:**.tvindex");
        assertThat(folder.resolve(".capture.tvindex")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(ints = {5000, 1 << 20})
    void damageFailsUnlessItIsAllowed(int splitBytes) throws Exception {
        byte[] bytes = recording.pcap();
        int offset = recording.slice(0, 70).pcap().length;
        bytes[offset + 11] = 0x7F;
        Job job = job(bytes, splitBytes);
        assertThatThrownBy(() -> read(job)).hasMessageContainingAll("capture", "offset " + offset, "allow-damage");
        assertThat(read(allowingDamage(job))).isEqualTo(expected.subList(0, 70));
    }

    @Test
    void compressedAndSealedFilesAreReadWhole() throws Exception {
        byte[] packed = Splits.gzip(recording.pcap());
        assertThat(read(job(packed, 500))).isEqualTo(expected);
        Job cut = job(Arrays.copyOf(packed, packed.length / 2), 500);
        assertThatThrownBy(() -> read(cut)).hasMessageContaining("cut short");
        List<String> before = read(allowingDamage(cut));
        assertThat(before).isNotEmpty().isEqualTo(expected.subList(0, before.size()));

        ByteArrayOutputStream sealed = new ByteArrayOutputStream();
        try (OutputStream out = Seal.withKeystore(folder.resolve("keys")).newSealingStream(sealed)) {
            out.write(recording.pcap());
        }
        Job job = job(sealed.toByteArray(), 5000);
        SealedInputFormat.lendKeys(job, folder.resolve("keys"));
        assertThat(read(job)).isEqualTo(expected);
    }

    @Test
    void bytesThatCannotBeReadNeverPassForAllowedDamage() throws Exception {
        byte[] capture = Frames.join(Collections.nCopies(8, recording.pcap()).toArray());
        byte[] sealed = Files.readAllBytes(SealedInputFormatTest.sealInSmallParts(folder, capture, false));
        sealed[sealed.length * 9 / 10] ^= 1;
        Job job = allowingDamage(job(sealed, 1 << 20));
        SealedInputFormat.lendKeys(job, folder.resolve("keystore"));
        assertThatThrownBy(() -> read(job)).hasCauseInstanceOf(SealDamageException.class);
    }

    @Test
    void otherFilesAreRefusedAndEmptyOnesAreEmpty() throws Exception {
        assertThatThrownBy(() -> read(job("some text".getBytes(UTF_8), 4))).hasMessageContaining("neither pcap");
        assertThat(read(job(new byte[0], 4))).isEmpty();
    }

    @Test
    void onlyWhatAPacketHasIsDecoded() {
        byte[] udp = Frames.udp(1, 2, new byte[40]);
        PacketWritable packet = new PacketWritable();
        assertThat(Stream.of(
                                Frames.ip(
                                        "2001:db8::1",
                                        "2001:db8::2",
                                        6,
                                        Frames.tcp(3, 4, 0, 0, Frames.SYN, new byte[0])),
                                Frames.fragment("10.0.0.1", "10.0.0.2", 17, 1, udp, 0, 24),
                                Frames.fragment("10.0.0.1", "10.0.0.2", 17, 1, udp, 24, 48),
                                new byte[3])
                        .map(ip -> packet.set(5, 101, ip.length, ByteBuffer.wrap(ip)) + " " + packet.tcpFlags()))
                .containsExactly(
                        "5\t2001:db8::1\t3\t2001:db8::2\t4\t6\t60 2",
                        "5\t10.0.0.1\t1\t10.0.0.2\t2\t17\t44 -1",
                        "5\t10.0.0.1\t\t10.0.0.2\t\t17\t44 -1",
                        "5\t\t\t\t\t\t3 -1");
    }

    private Job job(byte[] capture, int splitBytes) throws IOException {
        return Splits.job(Files.write(folder.resolve("capture"), capture), splitBytes);
    }

    private static Job allowingDamage(Job job) {
        job.getConfiguration().setBoolean("tracevault.input.allow-damage", true);
        return job;
    }

    private static List<String> read(Job job) throws Exception {
        return Splits.read(
                new CaptureInputFormat(),
                job,
                (offset, packet) -> packet + " " + packet.frame().hashCode());
    }
}
