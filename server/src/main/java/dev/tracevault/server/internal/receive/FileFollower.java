package dev.tracevault.server.internal.receive;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.internal.input.ChunkSum;
import dev.tracevault.keys.internal.io.DurableFiles;
import dev.tracevault.keys.internal.io.FileErrors;
import dev.tracevault.model.internal.TracevaultException;
import dev.tracevault.server.internal.health.Trouble;
import dev.tracevault.server.internal.spool.Received;
import dev.tracevault.storage.internal.RandomInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows a log across rotation and truncation. Each batch of lines goes into the spool together with the offset after it
 * and a checksum of the file's start, so a restart goes on exactly where the spool ends, even in a file since renamed.
 */
public final class FileFollower implements Receiver {
    private static final Duration INTERVAL = Duration.ofMillis(200);

    /** A program goes on writing to a rotated file until it is told to reopen. */
    private static final Duration LINGER = Duration.ofSeconds(2);

    private static final int START_BYTES = 1024;
    private static final int BATCH_BYTES = 512 << 10;

    private final Path file;
    private final Intake intake;
    private final Poller poller;
    private @Nullable FileChannel channel;
    private long offset;
    private long startSum;
    private Instant lastGrowth = Instant.MIN;

    public FileFollower(Path file, @Nullable Received position, Intake intake) {
        if (Files.isDirectory(file)) {
            throw new TracevaultException(file + " is a folder; use --watch for folders");
        }
        this.file = file;
        this.intake = intake;
        this.offset = position == null ? 0 : position.number();
        this.startSum = position == null ? 0 : position.extra();
        this.poller = new Poller(INTERVAL, new Trouble("Following " + file, intake.log()), this::poll);
    }

    @Override
    public String description() {
        return "lines of " + file;
    }

    @Override
    public void close() throws IOException {
        poller.close();
        if (channel != null) {
            channel.close();
        }
    }

    private void poll() throws IOException, InterruptedException {
        if (channel == null || !isSame(channel) || hasLongerCopy(channel)) {
            reopen();
        }
        FileChannel open = requireNonNull(channel);
        readLines(open, false);
        if (Instant.now().isAfter(lastGrowth.plus(LINGER)) && isReplaced(open)) {
            readLines(open, true);
            offset = 0;
            reopen();
            readLines(requireNonNull(channel), false);
        }
    }

    /** Finds the file that was being read, under any name beside this one, as after copytruncate. Otherwise starts afresh. */
    private void reopen() throws IOException {
        if (channel != null) {
            channel.close();
            channel = null;
        }
        if (offset > 0) {
            try (Stream<Path> siblings = Files.list(DurableFiles.folderOf(file))) {
                for (Path candidate : siblings.filter(
                                other -> other.toString().startsWith(file.toString()) && Files.isRegularFile(other))
                        .sorted()
                        .toList()) {
                    FileChannel opened = FileChannel.open(candidate);
                    if (isSame(opened)) {
                        channel = opened;
                        return;
                    }
                    opened.close();
                }
            }
        }
        try {
            channel = FileChannel.open(file);
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
        if (offset > 0) {
            intake.log()
                    .accept("Warning: " + file + " was truncated or rotated away; if it had lines after byte " + offset
                            + ", they were missed");
        }
        offset = 0;
    }

    /** As rsync leaves it. */
    private boolean hasLongerCopy(FileChannel open) throws IOException {
        try (FileChannel named = FileChannel.open(file)) {
            return offset > 0 && named.size() > open.size() && isSame(named);
        } catch (NoSuchFileException rotated) {
            return false;
        }
    }

    private boolean isReplaced(FileChannel open) throws IOException {
        try (FileChannel named = FileChannel.open(file)) {
            return offset == 0 ? named.size() > open.size() : !isSame(named);
        } catch (NoSuchFileException notYet) {
            return false;
        }
    }

    private boolean isSame(FileChannel candidate) throws IOException {
        return offset == 0 || (candidate.size() >= offset && sumOfStart(candidate, offset) == startSum);
    }

    private void readLines(FileChannel open, boolean toTheEnd) throws IOException, InterruptedException {
        while (open.size() > offset) {
            byte[] batch = RandomInput.of(open).read(offset, (int) Math.min(BATCH_BYTES, open.size() - offset));
            int length = batch.length;
            while (length > 0 && batch[length - 1] != '\n') {
                length--;
            }
            if (length == 0 && !toTheEnd && batch.length < BATCH_BYTES) {
                return;
            }
            length = length == 0 ? batch.length : length;
            long sum = sumOfStart(open, offset + length);
            intake.put(
                    "follow",
                    new Received(
                            Received.Kind.LINES,
                            System.currentTimeMillis() * 1_000_000,
                            null,
                            file.toString(),
                            offset + length,
                            sum,
                            ByteBuffer.wrap(batch, 0, length)));
            offset += length;
            startSum = sum;
            lastGrowth = Instant.now();
        }
    }

    private static long sumOfStart(FileChannel open, long readBytes) throws IOException {
        byte[] start = RandomInput.of(open).read(0, (int) Math.min(START_BYTES, readBytes));
        return ChunkSum.of(start, 0, start.length);
    }
}
