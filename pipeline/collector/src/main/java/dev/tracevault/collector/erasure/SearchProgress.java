package dev.tracevault.collector.erasure;

import dev.tracevault.vault.file.DataFile;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** How much of the vault's files an erasure has searched. Any thread may read it. */
public final class SearchProgress {
    private final AtomicLong doneBytes = new AtomicLong();
    private volatile long totalBytes;

    public double fraction() {
        return Math.min(1, (double) doneBytes.get() / Math.max(1, totalBytes));
    }

    void begin(List<DataFile> files) {
        doneBytes.set(0);
        totalBytes = files.stream().mapToLong(DataFile::bytes).sum();
    }

    void add(long bytes) {
        doneBytes.addAndGet(bytes);
    }
}
