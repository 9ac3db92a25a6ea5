package dev.tracevault.collector.erasure;

import dev.tracevault.collector.erasure.ErasurePlan.HeldEvidence;
import dev.tracevault.collector.erasure.ErasurePlan.Reason;
import dev.tracevault.collector.erasure.match.Identifier;
import dev.tracevault.collector.erasure.match.OriginalSearch;
import dev.tracevault.collector.erasure.match.Presence;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.PartCache;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.StaleSnapshotException;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Finds the evidence that holds an identifier. It reads the files themselves, as their rows may be gone already. */
final class EvidenceSearch {
    private final Vault vault;
    private final Identifier identifier;
    private final SearchProgress progress;
    private final Map<String, Presence> presenceByPath = new ConcurrentHashMap<>();

    EvidenceSearch(Vault vault, Identifier identifier, SearchProgress progress) {
        this.vault = vault;
        this.identifier = identifier;
        this.progress = progress;
    }

    List<HeldEvidence> in(Snapshot snapshot) {
        return List.copyOf(EvidenceFiles.withSources(vault, snapshot).entrySet()).parallelStream()
                .flatMap(file -> reasonFor(snapshot, file.getKey())
                        .map(reason -> new HeldEvidence(file.getKey(), file.getValue(), reason))
                        .stream())
                .toList();
    }

    private Optional<Reason> reasonFor(Snapshot snapshot, DataFile file) {
        if (snapshot.setAside(file).isPresent()) {
            return Optional.of(Reason.SET_ASIDE);
        }
        AtomicLong unread = new AtomicLong(file.bytes());
        Presence presence = presenceByPath.get(file.path());
        if (presence == null) {
            presence = search(snapshot, file, unread);
            presenceByPath.put(file.path(), presence);
        }
        progress.add(unread.get());
        return switch (presence) {
            case ABSENT -> Optional.empty();
            case POSSIBLE -> Optional.of(Reason.MAY_HOLD);
            case CERTAIN -> Optional.of(Reason.HOLDS);
        };
    }

    /** A sealed file that cannot be read is an error, or a store's passing failure could get sound evidence dropped. */
    private Presence search(Snapshot snapshot, DataFile file, AtomicLong unread) {
        try {
            return new OriginalSearch(
                            identifier,
                            () -> FileInput.contentOf(
                                    new PartCache(vault.openEvidence(snapshot, file.path()), 1), bytes -> {
                                        long counted = Math.min(bytes, unread.get());
                                        unread.addAndGet(-counted);
                                        progress.add(counted);
                                    }))
                    .run();
        } catch (IOException e) {
            throw FileErrors.cannot("search", vault.folder().resolve(file.path()), e);
        } catch (TracevaultException e) {
            throw vault.snapshot().hasRemoved(file.path()) ? new StaleSnapshotException("evidence", e) : e;
        }
    }
}
