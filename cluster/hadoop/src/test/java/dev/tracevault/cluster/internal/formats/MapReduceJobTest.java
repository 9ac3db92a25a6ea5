package dev.tracevault.cluster.internal.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.cluster.CaptureInputFormat;
import dev.tracevault.cluster.PacketWritable;
import dev.tracevault.cluster.PcapOutputFormat;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.Recording;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole jobs in Hadoop's local runner, checked by tshark. */
class MapReduceJobTest {
    @TempDir
    Path folder;

    static final class WebTraffic extends Mapper<LongWritable, PacketWritable, LongWritable, PacketWritable> {
        @Override
        protected void map(LongWritable offset, PacketWritable packet, Context context)
                throws IOException, InterruptedException {
            if (packet.dstPort() == 80) {
                context.write(offset, packet);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJobFiltersACaptureAsTsharkDoes(boolean compressed) throws Exception {
        Recording recording = new Recording().snapLength(200);
        for (int number = 0; number < 200; number++) {
            byte[] segment = Frames.tcp(2000 + number, number % 3 == 0 ? 80 : 22, 1, 0, Frames.SYN, new byte[number]);
            recording.ip(number * 1001L, Frames.ip("10.0.0.1", "10.0.0.2", 6, segment));
        }
        Path input = Files.write(folder.resolve("in"), recording.pcapng(ByteOrder.BIG_ENDIAN, 9));
        Job job = job(input);
        FileOutputFormat.setCompressOutput(job, compressed);
        job.getConfiguration().set(FileOutputFormat.COMPRESS_CODEC, "org.apache.hadoop.io.compress.GzipCodec");

        assertThat(job.waitForCompletion(false)).isTrue();
        assertThat(tshark(folder.resolve("out/part-r-00000.pcap" + (compressed ? ".gz" : "")), "frame"))
                .hasSize(67)
                .isEqualTo(tshark(input, "tcp.dstport == 80"));
    }

    @Test
    void allowedDamageIsCountedAndNoPacketsStillMakeACapture() throws Exception {
        Job job = job(Files.write(folder.resolve("in"), Frames.join(new Recording().pcap(), new byte[5])));
        job.getConfiguration().setBoolean("tracevault.input.allow-damage", true);

        assertThat(job.waitForCompletion(false)).isTrue();
        assertThat(job.getCounters().findCounter("tracevault", "Damaged files").getValue())
                .isOne();
        assertThat(tshark(folder.resolve("out/part-r-00000.pcap"), "frame")).isEmpty();
    }

    @Test
    void twoLinkTypesInOneFileFailTheJob() throws Exception {
        byte[] ip = Frames.ip("10.0.0.1", "10.0.0.2", 17, Frames.udp(1, 80, new byte[0]));
        byte[] mixed = Frames.join(
                new Recording().ip(0, ip).pcap(),
                new Recording().linkType(101).frame(1, ip).pcap());

        assertThat(job(Files.write(folder.resolve("in"), mixed)).waitForCompletion(false))
                .isFalse();
        assertThat(folder.resolve("out/part-r-00000.pcap")).doesNotExist();
    }

    private Job job(Path input) throws IOException {
        Job job = Splits.job(input, 9000);
        job.getConfiguration().set("hadoop.tmp.dir", folder.resolve("hadoop").toString());
        job.getConfiguration()
                .set(
                        "mapreduce.jobtracker.staging.root.dir",
                        folder.resolve("staging").toString());
        job.getConfiguration().setInt(Job.COMPLETION_POLL_INTERVAL_KEY, 50);
        job.getConfiguration().setInt("mapreduce.task.io.sort.mb", 1);
        job.setInputFormatClass(CaptureInputFormat.class);
        job.setMapperClass(WebTraffic.class);
        job.setOutputKeyClass(LongWritable.class);
        job.setOutputValueClass(PacketWritable.class);
        job.setOutputFormatClass(PcapOutputFormat.class);
        FileOutputFormat.setOutputPath(
                job, new org.apache.hadoop.fs.Path(folder.resolve("out").toUri()));
        return job;
    }

    private static List<String> tshark(Path capture, String filter) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("-r", capture.toString(), "-Y", filter));
        arguments.addAll(List.of(("-n -o frame.generate_md5_hash:TRUE -T fields"
                        + " -e frame.time_epoch -e frame.len -e frame.cap_len -e frame.md5_hash")
                .split(" ")));
        return Outside.run("tshark", arguments.toArray(String[]::new));
    }
}
