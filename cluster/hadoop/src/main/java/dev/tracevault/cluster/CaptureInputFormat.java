package dev.tracevault.cluster;

import dev.tracevault.cluster.internal.formats.IndexedReader;
import dev.tracevault.cluster.internal.formats.IndexedSplits;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;

/**
 * The packets of pcap and pcapng files, each keyed by its record's offset. Payloads can look like records, so splits are
 * never guessed: they come from an index that is made by reading the file once. A compressed or sealed file is one split.
 */
public final class CaptureInputFormat extends FileInputFormat<LongWritable, PacketWritable> {
    @Override
    public List<InputSplit> getSplits(JobContext job) throws IOException {
        return IndexedSplits.align(super.getSplits(job), job.getConfiguration(), CaptureScanner::open);
    }

    @Override
    public RecordReader<LongWritable, PacketWritable> createRecordReader(InputSplit split, TaskAttemptContext task) {
        return new IndexedReader<>(CaptureScanner::open, new PacketWritable());
    }
}
