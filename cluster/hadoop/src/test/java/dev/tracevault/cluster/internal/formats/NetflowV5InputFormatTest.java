package dev.tracevault.cluster.internal.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.cluster.FlowWritable;
import dev.tracevault.cluster.NetflowV5InputFormat;
import dev.tracevault.testing.Exports;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapreduce.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NetflowV5InputFormatTest {
    @TempDir
    Path folder;

    private final ByteArrayOutputStream file = new ByteArrayOutputStream();
    private final List<String> expected = new ArrayList<>();

    /** Each record starts as a header does: version 5, one record. */
    NetflowV5InputFormatTest() {
        Random random = new Random(5);
        for (int datagram = 0; datagram < 40; datagram++) {
            byte[][] records = new byte[datagram == 9 ? 0 : 1 + random.nextInt(30)][];
            for (int index = 0; index < records.length; index++) {
                int bytes = 1 + random.nextInt(9999);
                records[index] = Exports.v5Record("0.5.0.1", bytes, 1000, 2000);
                expected.add((file.size() + 24 + 48 * index) + " 0.5.0.1 " + bytes * 10 + " "
                        + (Exports.SECONDS - 2) * 1_000_000L);
            }
            file.writeBytes(Exports.v5(3000, 10, records));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 1464, 7001, 1 << 20})
    void anySplitSizeGivesEachRecordOnce(int splitBytes) throws Exception {
        assertThat(read(job(file.toByteArray(), splitBytes))).isEqualTo(expected);
        assertThat(read(job(Splits.gzip(file.toByteArray()), splitBytes))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(ints = {7001, 1 << 20})
    void aCutDatagramFailsUnlessItIsAllowed(int splitBytes) throws Exception {
        int whole = file.size();
        file.write(file.toByteArray(), 0, 50);
        Job job = job(file.toByteArray(), splitBytes);
        assertThatThrownBy(() -> read(job)).hasMessageContainingAll("offset " + whole, "cut short");
        job.getConfiguration().setBoolean("tracevault.input.allow-damage", true);
        assertThat(read(job)).isEqualTo(expected);
    }

    @Test
    void otherFilesAreRefused() {
        assertThatThrownBy(() -> read(job(new byte[100], 1000))).hasMessageContaining("not a file of NetFlow v5");
    }

    private Job job(byte[] bytes, int splitBytes) throws IOException {
        return Splits.job(Files.write(folder.resolve("flows"), bytes), splitBytes);
    }

    private static List<String> read(Job job) throws Exception {
        return Splits.read(new NetflowV5InputFormat(), job, (offset, read) -> {
            FlowWritable flow = WritableUtils.clone(read, job.getConfiguration());
            return offset + " " + flow.srcIp() + " " + flow.bytes() + " " + flow.startMicros();
        });
    }
}
