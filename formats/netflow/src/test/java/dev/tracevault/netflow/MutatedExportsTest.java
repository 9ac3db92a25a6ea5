package dev.tracevault.netflow;

import static dev.tracevault.testing.Exports.flowSample;
import static dev.tracevault.testing.Exports.i64;
import static dev.tracevault.testing.Exports.ipfix;
import static dev.tracevault.testing.Exports.optionsTemplate;
import static dev.tracevault.testing.Exports.sampledHeader;
import static dev.tracevault.testing.Exports.set;
import static dev.tracevault.testing.Exports.sflow;
import static dev.tracevault.testing.Exports.tagged;
import static dev.tracevault.testing.Exports.template;
import static dev.tracevault.testing.Exports.v5;
import static dev.tracevault.testing.Exports.v5Record;
import static dev.tracevault.testing.Exports.v9;
import static dev.tracevault.testing.Exports.v9OptionsTemplate;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.join;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.ArrayContent;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the bytes, nothing is thrown, every row can be stored, and the account balances. */
class MutatedExportsTest {
    private static final String FIELDS = "8:4 28:16 82:65535 1:4 2:2 4:1 22:4 21:4 48:1 233:1";
    private static final byte[] RECORD = join(new byte[20], "02 6162", i32(100), "0001 06", i32(1), i32(2), "01 05");
    private static final List<byte[]> SOUND = List.of(
            v5(5000, 10, v5Record("10.0.0.1", 1, 2, 3), v5Record("10.0.0.2", 1, 2, 3)),
            v9(
                    0,
                    5000,
                    set(256, RECORD),
                    set(0, template(256, FIELDS)),
                    set(1, v9OptionsTemplate(257, "2:2", "48:1 34:1")),
                    set(257, "0001 01 0a")),
            ipfix(
                    0,
                    set(2, template(256, FIELDS)),
                    set(256, RECORD, RECORD),
                    set(3, optionsTemplate(257, "149:4 311:8")),
                    set(257, i32(1), i64(1)),
                    set(2, "0002 0000")),
            ipfix(
                    0,
                    set(2, template(258, "154:8 153:8 29305/1:2 233:1 231:1 315:65535")),
                    set(258, i64(1), i64(2), "0001 05 01 02 0000", i64(1), i64(2), "0001 02 01 00")),
            sflow(
                    "192.0.2.9",
                    flowSample(
                            9,
                            sampledHeader(new byte[30]),
                            tagged(4, new byte[56]),
                            tagged(1003, i32(1), new byte[16], i32(1), i32(2), i32(1), i32(7))),
                    tagged(2, new byte[12])));

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void datagrams(long seed) {
        Random random = new Random(seed);
        int flows = 0;
        for (int round = 0; round < 500; round++) {
            Decoding decoding =
                    new Decoding(Duration.ofMinutes(round % 2), 2000 + random.nextInt(20_000), random.nextInt(5000));
            for (int count = 0; count < 20; count++) {
                byte[] datagram = mutate(SOUND.get(random.nextInt(SOUND.size())), random);
                decoding.takeCut(datagram, random.nextInt(8) == 0 ? random.nextInt(datagram.length + 1) : 0);
            }
            flows += decoding.select("ts").size();
        }
        assertThat(flows).isGreaterThan(5000);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 3})
    void files(int sample) {
        Random random = new Random(sample);
        int read = 0;
        for (int round = 0; round < 2000; round++) {
            byte[] file = mutate(join(SOUND.get(sample), SOUND.get(sample), SOUND.get(sample)), random);
            Optional<ExportFile> format = ExportFile.of(file);
            if (format.isPresent()) {
                Decoding decoding = new Decoding();
                format.get().read(new ArrayContent(file), decoding.source, decoding.decoder);
                read += decoding.select("ts").size();
                assertThat(decoding.source.damage() == null).isEqualTo(decoding.source.endOffset() == file.length);
            }
        }
        assertThat(read).isGreaterThan(2000);
    }

    private static byte[] mutate(byte[] sound, Random random) {
        byte[] bytes = sound.clone();
        for (int changes = random.nextInt(4); changes > 0; changes--) {
            int at = random.nextInt(bytes.length);
            int[] values = {0, 0xFF, bytes[at] + 1, bytes[at] - 1, random.nextInt()};
            Arrays.fill(bytes, at, Math.min(bytes.length, at + 1 + random.nextInt(2)), (byte)
                    values[random.nextInt(values.length)]);
        }
        return random.nextInt(8) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length + 8)) : bytes;
    }
}
