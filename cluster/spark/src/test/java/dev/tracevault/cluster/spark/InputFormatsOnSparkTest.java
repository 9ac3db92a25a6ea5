package dev.tracevault.cluster.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.cluster.CaptureInputFormat;
import dev.tracevault.cluster.PacketWritable;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class InputFormatsOnSparkTest {
    @Test
    void sparkReadsEachPacketOfASplitCaptureOnce(@TempDir Path folder) throws Exception {
        // Each payload is itself a capture, so a reader that guessed where records start would go wrong.
        Recording inner = new Recording();
        inner.ip(1, Frames.ip("10.9.9.9", "10.9.9.8", 17, Frames.udp(9, 9, new byte[200])));
        Recording recording = new Recording();
        List<String> expected = new ArrayList<>();
        for (int number = 0; number < 120; number++) {
            byte[] payload = number % 2 == 0 ? inner.pcap() : inner.pcapng(ByteOrder.LITTLE_ENDIAN, 6);
            byte[] frame =
                    Frames.ethernet(Frames.ip("10.0.0.1", "10.0.0.2", 17, Frames.udp(1000 + number, 53, payload)));
            recording.frame(number, frame);
            expected.add(
                    (Recording.START_MICROS + number) * 1000 + "\t10.0.0.1\t" + (1000 + number) + "\t10.0.0.2\t53\t17\t"
                            + frame.length + " " + ByteBuffer.wrap(frame).hashCode());
        }
        Path capture = Files.write(folder.resolve("capture"), recording.pcapng(ByteOrder.BIG_ENDIAN, 9));
        Job job = Job.getInstance();
        FileInputFormat.addInputPath(job, new org.apache.hadoop.fs.Path(capture.toUri()));
        FileInputFormat.setMaxInputSplitSize(job, 9999);

        try (JavaSparkContext spark = JavaSparkContext.fromSparkContext(
                SparkSessions.start("local[1]").sparkContext())) {
            var packets = spark.newAPIHadoopRDD(
                    job.getConfiguration(), CaptureInputFormat.class, LongWritable.class, PacketWritable.class);
            assertThat(packets.getNumPartitions()).isGreaterThan(2);
            assertThat(packets.values()
                            .map(packet -> packet + " " + packet.frame().hashCode())
                            .collect())
                    .containsExactlyElementsOf(expected);
        }
    }
}
