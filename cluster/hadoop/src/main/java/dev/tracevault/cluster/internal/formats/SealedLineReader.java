package dev.tracevault.cluster.internal.formats;

import dev.tracevault.ingest.input.ContentStream;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.model.Content;
import dev.tracevault.seal.internal.PartCache;
import dev.tracevault.seal.internal.SealedFile;
import java.io.Closeable;
import java.io.IOException;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.util.LineReader;
import org.jspecify.annotations.Nullable;

/**
 * Reads the lines of the parts that start in a split of a sealed file. As in Hadoop's own text reader, a split leaves its
 * first line to the one before it, and reads a line past its end.
 */
@SuppressWarnings("NullAway.Init") // Hadoop calls initialize first.
public final class SealedLineReader extends RecordReader<LongWritable, Text> {
    private final LongWritable offset = new LongWritable();
    private final Text line = new Text();
    private FileSplit split;
    private @Nullable Closeable opened;
    private @Nullable LineReader lines;
    private long start;
    private long end;
    private long position;

    @Override
    public void initialize(InputSplit input, TaskAttemptContext task) throws IOException {
        split = (FileSplit) input;
        try {
            open(SealedKeys.open(StoredFile.open(split.getPath(), task.getConfiguration()), task.getCredentials()));
        } catch (IOException e) {
            close();
            throw StoredFile.cannotRead(split.getPath(), e);
        }
    }

    @Override
    public boolean nextKeyValue() throws IOException {
        if (lines == null || position > end) {
            return false;
        }
        offset.set(position);
        try {
            position += lines.readLine(line);
        } catch (IOException e) {
            throw StoredFile.cannotRead(split.getPath(), e);
        }
        if (offset.get() == 0) {
            // The byte-order mark is removed from the line and not from the stream, so that offsets still count it.
            line.set(BOMInputStream.builder()
                    .setByteArray(line.copyBytes())
                    .get()
                    .readAllBytes());
        }
        return position > offset.get();
    }

    @Override
    public LongWritable getCurrentKey() {
        return offset;
    }

    @Override
    public Text getCurrentValue() {
        return line;
    }

    @Override
    public float getProgress() {
        return end == start ? 1 : Math.min(1, (float) (position - start) / (end - start));
    }

    @Override
    public void close() throws IOException {
        if (opened != null) {
            opened.close();
            opened = null;
        }
    }

    private void open(SealedFile file) throws IOException {
        PartCache original = new PartCache(file, 1);
        opened = original;
        start = file.originalOffsetOfPartFrom(split.getStart());
        end = file.originalOffsetOfPartFrom(split.getStart() + split.getLength());
        position = start;
        if (start == end) {
            return;
        }
        OpenContent content = FileInput.contentOf(original, bytes -> {});
        opened = content;
        if (content.size() != Content.UNKNOWN_SIZE) {
            lines = new LineReader(original.streamFrom(start));
            position += start == 0 ? 0 : lines.readLine(line, 0);
        } else if (start == 0) {
            // The original is compressed, so the first split reads all of it.
            lines = new LineReader(new ContentStream(content));
            end = Long.MAX_VALUE;
        }
    }
}
