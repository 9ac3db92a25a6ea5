package dev.tracevault.cluster;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Writes each task's packets as a pcap file with nanosecond times, and ignores their keys. A file has one link type, that
 * of its first packet; a packet that pcap cannot hold fails the task.
 */
public final class PcapOutputFormat<K> extends FileOutputFormat<K, PacketWritable> {
    @Override
    public RecordWriter<K, PacketWritable> getRecordWriter(TaskAttemptContext task) throws IOException {
        CompressionCodec codec = getCompressOutput(task)
                ? ReflectionUtils.newInstance(getOutputCompressorClass(task, GzipCodec.class), task.getConfiguration())
                : null;
        var file = getDefaultWorkFile(task, ".pcap" + (codec == null ? "" : codec.getDefaultExtension()));
        OutputStream stored = file.getFileSystem(task.getConfiguration()).create(file, false);
        return new PcapRecordWriter<>(codec == null ? stored : codec.createOutputStream(stored));
    }
}
