package dev.tracevault.vault.log;

import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.file.DataFile;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a snapshot's log lacks. The log has a <i>gap</i> while an entry is lost and no commit records that.
 *
 * @param lost the lost commits that the log records, by version
 * @param faults what was found wrong while the snapshot was read
 * @param vanished while there is a gap, the committed files that are gone. The lost commit may have removed them, so the
 *     snapshot leaves them out
 */
public record LogDamage(Map<Long, LostCommit> lost, List<LogFault> faults, List<DataFile> vanished) {
    static final LogDamage NONE = new LogDamage(Map.of(), List.of(), List.of());

    /** The lost entries that no commit records. */
    public List<LogFault> gaps() {
        return faults.stream()
                .filter(fault -> fault.kind() == LogFault.Kind.LOST_ENTRY)
                .toList();
    }

    public boolean hasGap() {
        return !gaps().isEmpty();
    }

    /** Fails if there is a gap. A writer would build on a state that may be wrong, and use keys that may be old. */
    public void requireNoGap() {
        if (hasGap()) {
            throw new TracevaultException(
                    "nothing can be committed while " + gaps().get(0).describe() + "; " + DataFile.ADVICE);
        }
    }

    LogDamage recording(List<LostCommit> commits) {
        if (commits.isEmpty()) {
            return this;
        }
        Map<Long, LostCommit> all = new TreeMap<>(lost);
        commits.forEach(commit -> all.put(commit.version(), commit));
        return new LogDamage(
                all,
                faults.stream()
                        .filter(fault -> commits.stream().noneMatch(commit -> commit.accountsFor(fault)))
                        .toList(),
                vanished);
    }

    LogDamage with(List<LogFault> found) {
        return new LogDamage(
                lost, Stream.concat(faults.stream(), found.stream()).distinct().toList(), vanished);
    }
}
