package dev.tracevault.http.api;

import dev.tracevault.filesystem.Places;
import dev.tracevault.http.HttpStatusException;
import dev.tracevault.http.Role;
import dev.tracevault.http.WebServer;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.AuditTrail;
import dev.tracevault.vault.Vault;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Writes a request's row of the table {@code audit} durably before the request runs. If the row cannot be written, the
 * request is refused.
 */
final class AuditLog implements AutoCloseable {
    private static final Duration COMMIT_DELAY = Duration.ofSeconds(5);

    /** This is not a record, because two requests may have equal entries and must still be told apart. */
    private static final class PendingEntry {
        final AuditTrail.Entry entry;

        PendingEntry(AuditTrail.Entry entry) {
            this.entry = entry;
        }
    }

    private final Vault vault;
    private final boolean isEnabled;
    private final boolean isLocal;
    private final Queue<PendingEntry> waiting = new ConcurrentLinkedQueue<>();
    private final Object commitLock = new Object();
    private volatile @Nullable AuditJournal journal;
    private volatile boolean hasCommitFailed;
    private boolean isCommitScheduled;
    private boolean isClosed;

    AuditLog(Vault vault, boolean isEnabled) {
        this.vault = vault;
        this.isEnabled = isEnabled;
        this.isLocal = Places.isLocal(vault.folder());
    }

    /** Commits the rows that a killed server left in its journal. */
    void recover() {
        try {
            if (isEnabled && isLocal) {
                AuditJournal.recover(vault);
            }
        } catch (IOException e) {
            throw FileErrors.cannot("commit the audit journal of", vault.folder(), e);
        }
    }

    /** The row is in the table when this returns. Requests that arrive together share a commit. */
    void commit(Context request, Role role, String action, String description) throws IOException {
        if (isEnabled) {
            commit(entryOf(request, role, action, description));
        }
    }

    /**
     * Appends the row to the journal, from which it is later committed together with others. This suits frequent
     * requests, such as the dashboard's reports.
     */
    void append(Context request, Role role, String action, String description) throws IOException {
        if (isEnabled) {
            AuditTrail.Entry entry = entryOf(request, role, action, description);
            if (!tryAppend(entry)) {
                commit(entry);
            }
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            isClosed = true;
        }
        synchronized (commitLock) {
            try (AuditJournal last = journal) {
                journal = null;
                if (last != null) {
                    last.commit(List.of());
                }
            } catch (IOException | TracevaultException e) {
                throw new TracevaultException(
                        "the last rows of audit stay in their journal until a server starts on this vault: "
                                + e.getMessage(),
                        e);
            }
        }
    }

    private static AuditTrail.Entry entryOf(Context request, Role role, String action, String description)
            throws IOException {
        return AuditTrail.Entry.now(role.toString(), WebServer.clientOf(request), action, description);
    }

    /**
     * Returns false if the caller must commit the entry itself. That includes the time after a failed commit, so that
     * the next request retries the commit and its client sees the error.
     */
    private synchronized boolean tryAppend(AuditTrail.Entry entry) {
        if (!isLocal || isClosed || hasCommitFailed) {
            return false;
        }
        try {
            AuditJournal open = journal == null ? AuditJournal.open(vault) : journal;
            journal = open;
            open.append(entry);
        } catch (IOException | TracevaultException fallBackToCommit) {
            return false;
        }
        scheduleCommit();
        return true;
    }

    private synchronized void scheduleCommit() {
        if (!isCommitScheduled && !isClosed) {
            isCommitScheduled = true;
            CompletableFuture.delayedExecutor(
                            COMMIT_DELAY.toMillis(), TimeUnit.MILLISECONDS, task -> new Thread(task, "audit").start())
                    .execute(this::commitJournal);
        }
    }

    private void commitJournal() {
        synchronized (this) {
            isCommitScheduled = false;
        }
        try {
            commitWaiting();
        } catch (IOException | TracevaultException reportedByNextRequest) {
            scheduleCommit();
        }
    }

    private void commit(AuditTrail.Entry entry) {
        PendingEntry pending = new PendingEntry(entry);
        waiting.add(pending);
        synchronized (commitLock) {
            try {
                if (waiting.contains(pending)) {
                    commitWaiting();
                }
            } catch (IOException | TracevaultException e) {
                throw new HttpStatusException(
                        503, "the audit log cannot be written, so nothing was run: " + e.getMessage());
            } finally {
                waiting.remove(pending);
            }
        }
    }

    private void commitWaiting() throws IOException {
        synchronized (commitLock) {
            List<PendingEntry> batch = List.copyOf(waiting);
            List<AuditTrail.Entry> entries =
                    batch.stream().map(request -> request.entry).toList();
            AuditJournal open = journal;
            boolean isCommitted = false;
            try {
                if (open != null) {
                    open.commit(entries);
                } else if (!entries.isEmpty()) {
                    AuditTrail.commit(vault, entries);
                }
                waiting.removeAll(batch);
                isCommitted = true;
            } finally {
                hasCommitFailed = !isCommitted;
            }
        }
    }
}
