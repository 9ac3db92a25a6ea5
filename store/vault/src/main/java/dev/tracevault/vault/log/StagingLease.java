package dev.tracevault.vault.log;

import dev.tracevault.filesystem.HadoopSettings;
import dev.tracevault.filesystem.RemoteFiles;
import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.folder.RemoteStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BinaryOperator;

/**
 * A claim for stores without file locks. {@code ID.lease} is written once, and the heartbeat {@code ID.beat} is
 * rewritten regularly while the writer lives. Another writer revokes the claim by deleting the lease, so a late
 * heartbeat cannot restore it.
 */
public final class StagingLease implements StagingClaim {
    public static final String EXPIRY_SETTING = "tracevault.staging.expiry";

    private static final Duration DEFAULT_EXPIRY = Duration.ofHours(1);
    private static final int BEATS_PER_EXPIRY = 60;

    private final Layout layout;
    private final String id;
    private final ScheduledExecutorService heartbeats = Executors.newSingleThreadScheduledExecutor(work -> {
        Thread thread = new Thread(work, "staging-heartbeat");
        thread.setDaemon(true);
        return thread;
    });
    private boolean hasBeaten;

    private StagingLease(Layout layout, String id) {
        this.layout = layout;
        this.id = id;
    }

    static StagingLease acquire(Layout layout, String id) {
        long periodSeconds = Math.max(1, expiry().toSeconds() / BEATS_PER_EXPIRY);
        StagingLease lease = new StagingLease(layout, id);
        touch(lease.leaseFile());
        lease.requireSafeStore();
        Future<?> unused =
                lease.heartbeats.scheduleWithFixedDelay(lease::beat, periodSeconds, periodSeconds, TimeUnit.SECONDS);
        return lease;
    }

    /**
     * Revokes the claims of writers whose heartbeat has expired. Such a writer may only be delayed, and about to
     * commit: see {@link Staging#tryCommit}. This lease must be new, because its modification time serves as the
     * current time, so that only the store's clock matters.
     */
    List<StagingLease> revokeExpired() {
        Map<String, Instant> lastHeartbeats = new TreeMap<>();
        RemoteStore.attributesIn(layout.staging()).forEach((name, file) -> Staging.idOf(name)
                .ifPresent(writer -> lastHeartbeats.merge(
                        writer,
                        file.lastModifiedTime().toInstant(),
                        BinaryOperator.maxBy(Comparator.<Instant>naturalOrder()))));
        Instant now = lastHeartbeats.remove(id);
        if (now == null) {
            throw revoked();
        }
        Instant deadline = now.minus(expiry());
        return lastHeartbeats.entrySet().stream()
                .filter(writer -> !writer.getValue().isAfter(deadline))
                .map(writer -> revoke(writer.getKey()))
                .toList();
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public void requireHeld() {
        try {
            Files.readAttributes(leaseFile(), BasicFileAttributes.class);
        } catch (NoSuchFileException e) {
            throw revoked();
        } catch (IOException e) {
            throw FileErrors.cannot("read", leaseFile(), e);
        }
    }

    @Override
    public synchronized void remove() {
        close();
        DurableFiles.delete(leaseFile());
        if (hasBeaten) {
            DurableFiles.delete(beatFile());
        }
    }

    @Override
    public void close() {
        heartbeats.shutdown();
    }

    private StagingLease revoke(String writer) {
        StagingLease lease = new StagingLease(layout, writer);
        // A new heartbeat stops other writers from revoking the claim too, and leaves a trace if this process dies.
        lease.hasBeaten = true;
        touch(lease.beatFile());
        DurableFiles.delete(lease.leaseFile());
        return lease;
    }

    private synchronized void beat() {
        if (heartbeats.isShutdown()) {
            return;
        }
        hasBeaten = true;
        try {
            touch(beatFile());
        } catch (TracevaultException e) {
            // The next heartbeat may succeed. If none does in time, the commit finds that the lease is revoked.
        }
    }

    private void requireSafeStore() {
        try {
            if (!RemoteFiles.refusesToOverwrite(leaseFile())) {
                remove();
                throw new TracevaultException("cannot write a vault at " + layout.folder()
                        + ": its server ignores If-None-Match or If-Match on a put, so writers could overwrite each"
                        + " other's commits; upgrade it, or use another store");
            }
        } catch (IOException e) {
            remove();
            throw FileErrors.cannot("make a conditional put of", leaseFile(), e);
        }
    }

    private TracevaultException revoked() {
        return new TracevaultException("nothing was committed: " + leaseFile()
                + " is gone, so another writer took this one for dead and removed its files; run the command again");
    }

    private Path leaseFile() {
        return layout.staging().resolve(id + ".lease");
    }

    private Path beatFile() {
        return layout.staging().resolve(id + ".beat");
    }

    private static void touch(Path file) {
        try {
            Files.write(file, new byte[0]);
        } catch (IOException e) {
            throw FileErrors.cannot("write", file, e);
        }
    }

    private static Duration expiry() {
        try {
            return Duration.ofSeconds(
                    HadoopSettings.get().getTimeDuration(EXPIRY_SETTING, DEFAULT_EXPIRY.toSeconds(), TimeUnit.SECONDS));
        } catch (NumberFormatException e) {
            throw new TracevaultException(
                    "the Hadoop setting " + EXPIRY_SETTING + " must be a time such as 30m or 2h", e);
        }
    }
}
