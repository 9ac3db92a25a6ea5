package dev.tracevault.cluster.internal.formats;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Reads an {@link IndexedSplit}, and fails unless its last record ends exactly where the next split starts. The first
 * split starts at the file's start, so a job that succeeds has read the same records as a single reader would, even if
 * the index is wrong.
 */
@SuppressWarnings("NullAway.Init") // Hadoop calls initialize first.
public final class IndexedReader<V> extends RecordReader<LongWritable, V> {
    private static final int BATCH_BYTES = 512 << 10;

    private final RecordScanner.Opener<V> opener;
    private final LongWritable offset = new LongWritable();
    private final V value;
    private IndexedSplit split;
    private TaskAttemptContext task;
    private @Nullable RecordFile file;
    private @Nullable RecordScanner<V> scanner;
    private int batchSize;
    private int index;

    public IndexedReader(RecordScanner.Opener<V> opener, V value) {
        this.opener = opener;
        this.value = value;
    }

    @Override
    public void initialize(InputSplit input, TaskAttemptContext context) throws IOException {
        if (!(input instanceof IndexedSplit indexed)) {
            throw new IOException("this format reads only the splits that its own getSplits made");
        }
        split = indexed;
        task = context;
        try {
            StoredFile stored = StoredFile.open(split.getPath(), task.getConfiguration());
            file = RecordFile.open(stored, task.getCredentials());
            if (!split.fingerprint.isEmpty() && !split.fingerprint.equals(stored.fingerprint())) {
                throw new IOException("it has changed since the job started; run the job again");
            }
            scanner = file.scanner(opener, split.from).orElse(null);
        } catch (IOException e) {
            close();
            throw StoredFile.cannotRead(split.getPath(), e);
        }
    }

    @Override
    public boolean nextKeyValue() throws IOException {
        while (scanner != null) {
            if (index < batchSize) {
                offset.set(scanner.copy(index++, value));
                return true;
            }
            long left = split.to.offset() - scanner.next().offset();
            if (left <= 0 || scanner.isFinished()) {
                finish(scanner);
                scanner = null;
            } else {
                batchSize = scanner.scan((int) Math.min(left, BATCH_BYTES));
                index = 0;
            }
        }
        return false;
    }

    @Override
    public LongWritable getCurrentKey() {
        return offset;
    }

    @Override
    public V getCurrentValue() {
        return value;
    }

    @Override
    public float getProgress() {
        float done = (float) (offset.get() - split.getStart()) / Math.max(1, split.getLength());
        return Math.max(0, Math.min(1, done));
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
            file = null;
        }
    }

    private void finish(RecordScanner<V> ended) throws IOException {
        String damage = ended.damage();
        try {
            requireNonNull(file).requireReadable();
            if (!split.to.equals(SyncPoint.END) && !split.to.equals(ended.next())) {
                throw new IOException("no record ends at offset " + split.to.offset() + ", as its index says; delete "
                        + IndexFile.of(split.getPath(), task.getConfiguration(), split.fingerprint)
                                .path()
                        + " and run the job again");
            }
            if (damage != null) {
                DamagePolicy.requireAllowed(damage, task.getConfiguration());
                task.getCounter("tracevault", "Damaged files").increment(1);
                LoggerFactory.getLogger(IndexedReader.class)
                        .warn("skipped the rest of {}: {}", split.getPath(), DamagePolicy.withoutAdvice(damage));
            }
        } catch (IOException e) {
            throw StoredFile.cannotRead(split.getPath(), e);
        }
    }
}
