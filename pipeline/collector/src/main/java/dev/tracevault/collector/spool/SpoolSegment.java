package dev.tracevault.collector.spool;

import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * What was received in one roll. Its file is {@code NUMBER-MILLIS.spool}. Thread-safe.
 */
public final class SpoolSegment {
    static final Pattern NAME = Pattern.compile("(\\d{10})-(\\d+)\\.spool");

    private final Path folder;
    private final long number;
    private final long startMillis;
    private long readableBytes;
    private boolean ended;

    SpoolSegment(Path folder, long number, long startMillis) {
        this.folder = folder;
        this.number = number;
        this.startMillis = startMillis;
    }

    public long number() {
        return number;
    }

    public long startMicros() {
        return startMillis * 1000;
    }

    Path file() {
        return folder.resolve(String.format(Locale.ROOT, "%010d-%d.spool", number, startMillis));
    }

    /** The decoders' state once this segment is in the vault. */
    Path stateFile() {
        return folder.resolve(String.format(Locale.ROOT, "%010d.state", number));
    }

    synchronized void grow(long bytes, boolean isEnd) {
        readableBytes = bytes;
        ended = isEnd;
        notifyAll();
    }

    synchronized long readableBytes() {
        return readableBytes;
    }

    /** Waits until the segment is longer than this, or has ended. Returns its size. */
    synchronized long awaitMoreThan(long bytes) throws InterruptedException {
        while (readableBytes <= bytes && !ended) {
            wait();
        }
        return readableBytes;
    }
}
