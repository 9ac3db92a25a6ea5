package dev.tracevault.vault.log;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.Signer;
import dev.tracevault.model.Digests;
import dev.tracevault.vault.folder.Layout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * The result of checking the whole log, including what readers skip.
 *
 * @param digests the digest of every commit whose changes the vault has, oldest first
 */
public record LogCheck(List<String> digests, List<LogFault> faults) {
    static LogCheck check(Layout layout, Signer signer, Snapshot head, List<Long> checkpoints, List<Long> copies) {
        EntryChain chain = EntryChain.readHistory(layout, signer, head);
        List<LogFault> faults = new ArrayList<>();
        for (LogFault fault : chain.faults()) {
            // A lost entry that was no gap for the reader of this snapshot lies before its checkpoint.
            boolean isCovered = fault.kind() == LogFault.Kind.LOST_ENTRY
                    && !head.logDamage().gaps().contains(fault);
            if (!isCovered) {
                faults.add(fault);
            } else if (!head.logDamage().lost().containsKey(fault.version())) {
                faults.add(fault.as(LogFault.Kind.ENTRY_IN_CHECKPOINT));
            }
        }
        for (long version : checkpoints) {
            Optional<String> recorded =
                    Checkpoints.read(layout, signer, version, faults::add).map(Snapshot::headDigest);
            if (recorded.isPresent() && chain.digest(version).isPresent() && !recorded.equals(chain.digest(version))) {
                throw JsonObject.damaged(
                        "the log entry " + layout.logEntry(version),
                        "it is not the one that " + layout.checkpoint(version) + " records");
            }
        }
        layout.store()
                .map(
                        copies.stream().filter(chain.entries()::containsKey).toList(),
                        version ->
                                checkCopy(layout, version, chain.digest(version).orElseThrow()))
                .forEach(fault -> fault.ifPresent(faults::add));
        faults.sort(Comparator.comparingLong(LogFault::version));
        return new LogCheck(
                LongStream.rangeClosed(1, head.version())
                        .filter(version -> isIncluded(head, version))
                        .mapToObj(chain::digest)
                        .flatMap(Optional::stream)
                        .toList(),
                faults);
    }

    private static boolean isIncluded(Snapshot head, long version) {
        LostCommit lost = head.logDamage().lost().get(version);
        return (lost == null || lost.isInCheckpoint())
                && head.logDamage().gaps().stream().noneMatch(gap -> gap.version() == version);
    }

    /** A copy may be absent: old ones are deleted, and a writer can die before it makes one. */
    private static Optional<LogFault> checkCopy(Layout layout, long version, String digest) {
        Path copy = layout.logEntryCopy(version);
        return layout.store()
                .readIfPresent(copy)
                .filter(content -> !Digests.sha256Hex(content).equals(digest))
                .map(content -> LogFault.of(LogFault.Kind.COPY, version, copy, Optional.of(content)));
    }
}
