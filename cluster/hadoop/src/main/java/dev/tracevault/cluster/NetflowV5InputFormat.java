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
 * The records in files of NetFlow v5 datagrams, back to back, each keyed by its offset. Files are split as {@link
 * CaptureInputFormat} splits them.
 */
public final class NetflowV5InputFormat extends FileInputFormat<LongWritable, FlowWritable> {
    @Override
    public List<InputSplit> getSplits(JobContext job) throws IOException {
        return IndexedSplits.align(super.getSplits(job), job.getConfiguration(), NetflowV5Scanner::open);
    }

    @Override
    public RecordReader<LongWritable, FlowWritable> createRecordReader(InputSplit split, TaskAttemptContext task) {
        return new IndexedReader<>(NetflowV5Scanner::open, new FlowWritable());
    }
}
