package dev.tracevault.cluster.internal.formats;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;

/** Drives an input format as Hadoop does. */
final class Splits {
    private Splits() {}

    static Job job(Path input, long splitBytes) throws IOException {
        Job job = Job.getInstance(new Configuration());
        FileInputFormat.addInputPath(job, new org.apache.hadoop.fs.Path(input.toUri()));
        FileInputFormat.setMaxInputSplitSize(job, splitBytes);
        return job;
    }

    static <K, V, T> List<T> read(InputFormat<K, V> format, Job job, BiFunction<K, V, T> copy) throws Exception {
        return read(format, format.getSplits(job), job, copy);
    }

    static <K, V, T> List<T> read(InputFormat<K, V> format, List<InputSplit> splits, Job job, BiFunction<K, V, T> copy)
            throws Exception {
        List<T> records = new ArrayList<>();
        TaskAttemptContext task = new TaskAttemptContextImpl(job.getConfiguration(), new TaskAttemptID());
        for (InputSplit planned : splits) {
            InputSplit split = (InputSplit) WritableUtils.clone((Writable) planned, job.getConfiguration());
            try (RecordReader<K, V> reader = format.createRecordReader(split, task)) {
                reader.initialize(split, task);
                while (reader.nextKeyValue()) {
                    records.add(copy.apply(reader.getCurrentKey(), reader.getCurrentValue()));
                }
            }
        }
        return records;
    }

    static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }
}
