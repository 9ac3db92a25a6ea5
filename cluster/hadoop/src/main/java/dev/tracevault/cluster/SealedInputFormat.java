package dev.tracevault.cluster;

import dev.tracevault.cluster.internal.formats.SealedKeys;
import dev.tracevault.cluster.internal.formats.SealedLineReader;
import dev.tracevault.seal.internal.KeyRing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;

/**
 * The lines of sealed text files, each keyed by its offset in the original. A task decrypts the parts that start in its
 * split, and gives only authenticated bytes.
 *
 * <p>A task takes a file's key from the job's credentials if it was lent, and otherwise asks the KMS that the file names,
 * or its own user's keystore. No key is ever in the configuration.
 */
public final class SealedInputFormat extends FileInputFormat<LongWritable, Text> {
    /** Puts the key of each sealed input, and no other key, in the job's credentials. Set the input paths first. */
    public static void lendKeys(JobContext job, Path keystore) throws IOException {
        lend(job, SealedKeys.ringOf(keystore));
    }

    /** As {@link #lendKeys}, for files that were sealed with a passphrase. */
    public static void lendKeysOfPassphrase(JobContext job, String passphrase) throws IOException {
        lend(job, KeyRing.ofPassphrase(() -> Optional.of(passphrase)));
    }

    @Override
    public RecordReader<LongWritable, Text> createRecordReader(InputSplit split, TaskAttemptContext task) {
        return new SealedLineReader();
    }

    private static void lend(JobContext job, KeyRing ring) throws IOException {
        for (FileStatus file : new SealedInputFormat().listStatus(job)) {
            SealedKeys.lend(job.getCredentials(), job.getConfiguration(), file.getPath(), ring);
        }
    }
}
