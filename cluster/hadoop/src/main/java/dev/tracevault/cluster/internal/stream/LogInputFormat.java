package dev.tracevault.cluster.internal.stream;

import dev.tracevault.cluster.internal.formats.SealedLineReader;
import dev.tracevault.seal.internal.SealedHeader;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TextInputFormat;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/** The lines of plain and sealed files, in Hadoop's old API, which is the one that Streaming takes. */
public final class LogInputFormat extends TextInputFormat {
    /**
     * The last failure to read. Hadoop's local runner only logs why a task failed, but its tasks run in this process,
     * so the command can find the cause here.
     */
    static final AtomicReference<@Nullable IOException> LAST_FAILURE = new AtomicReference<>();

    static List<FileStatus> filesOf(JobConf job) throws IOException {
        return List.of(new LogInputFormat().listStatus(job));
    }

    @Override
    public RecordReader<LongWritable, Text> getRecordReader(InputSplit input, JobConf job, Reporter reporter)
            throws IOException {
        FileSplit split = (FileSplit) input;
        try {
            return isSealed(split, job) ? new SealedLines(split, job) : super.getRecordReader(split, job, reporter);
        } catch (IOException e) {
            throw recordFailure(e);
        }
    }

    private static boolean isSealed(FileSplit split, JobConf job) throws IOException {
        try (InputStream file = split.getPath().getFileSystem(job).open(split.getPath())) {
            return SealedHeader.isAtStartOf(file.readNBytes(SealedHeader.MAGIC_BYTES));
        }
    }

    private static IOException recordFailure(IOException failure) {
        LAST_FAILURE.set(failure);
        return failure;
    }

    private static final class SealedLines implements RecordReader<LongWritable, Text> {
        private final SealedLineReader lines = new SealedLineReader();

        SealedLines(FileSplit split, JobConf job) throws IOException {
            // The local runner may start a task before it has given it the job's credentials.
            JobConf withKeys = new JobConf(job);
            withKeys.setCredentials(UserGroupInformation.getCurrentUser().getCredentials());
            lines.initialize(
                    new org.apache.hadoop.mapreduce.lib.input.FileSplit(
                            split.getPath(), split.getStart(), split.getLength(), new String[0]),
                    new TaskAttemptContextImpl(withKeys, new TaskAttemptID()));
        }

        @Override
        public boolean next(LongWritable offset, Text line) throws IOException {
            try {
                if (!lines.nextKeyValue()) {
                    return false;
                }
            } catch (IOException e) {
                throw recordFailure(e);
            }
            offset.set(getPos());
            line.set(lines.getCurrentValue());
            return true;
        }

        @Override
        public LongWritable createKey() {
            return new LongWritable();
        }

        @Override
        public Text createValue() {
            return new Text();
        }

        @Override
        public long getPos() {
            return lines.getCurrentKey().get();
        }

        @Override
        public float getProgress() {
            return lines.getProgress();
        }

        @Override
        public void close() throws IOException {
            lines.close();
        }
    }
}
