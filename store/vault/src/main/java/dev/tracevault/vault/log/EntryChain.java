package dev.tracevault.vault.log;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.Signer;
import dev.tracevault.model.Digests;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.folder.RetiredFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The log entries that follow a snapshot, checked from the newest backwards. Each is checked by the digest in its
 * successor, or by its own signature if it is the newest or its successor is lost. An entry that fails is read from its
 * copy, and is lost if that fails too.
 */
final class EntryChain {
    private static final int ENTRIES_PER_FETCH = 128;

    private final Layout layout;
    private final Signer signer;
    private final Snapshot from;
    private final NavigableMap<Long, LogEntry> entries = new TreeMap<>();

    /** By version, each digest that is known. That of a lost entry is known from its successor. */
    private final Map<Long, String> digests = new HashMap<>();

    private final List<LogFault> faults = new ArrayList<>();

    /** The lost commits that the entries record. They are skipped even if their entries have come back. */
    private final Set<Long> skipped = new HashSet<>();

    private final long newestVersion;

    private EntryChain(Layout layout, Signer signer, Snapshot from, long newestVersion) {
        this.layout = layout;
        this.signer = signer;
        this.from = from;
        this.newestVersion = newestVersion;
    }

    /** Entries are opened by number, because a listing made during commits can miss some. */
    static EntryChain read(Layout layout, Signer signer, Snapshot from, long newestVersion) {
        return new EntryChain(layout, signer, from, newestVersion).readAll();
    }

    /** Reads every entry up to a snapshot's own. */
    static EntryChain readHistory(Layout layout, Signer signer, Snapshot head) {
        EntryChain chain = new EntryChain(layout, signer, Snapshot.EMPTY, head.version());
        chain.skip(head.logDamage().lost().values());
        if (!head.headDigest().isEmpty()) {
            chain.digests.put(head.version(), head.headDigest());
        }
        return chain.readAll();
    }

    private EntryChain readAll() {
        for (long top = newestVersion; top > from.version(); top -= ENTRIES_PER_FETCH) {
            List<Long> versions = LongStream.iterate(top, version -> version > from.version(), version -> version - 1)
                    .limit(ENTRIES_PER_FETCH)
                    .boxed()
                    .toList();
            List<Optional<byte[]>> found =
                    layout.store().map(versions, version -> layout.store().readIfPresent(layout.logEntry(version)));
            for (int index = 0; index < versions.size(); index++) {
                add(versions.get(index), found.get(index));
            }
        }
        if (!overrulesStart()
                && !digest(from.version()).orElse(from.headDigest()).equals(from.headDigest())) {
            throw ofAnotherHistory(from.version());
        }
        return this;
    }

    /** An entry's digest, from whichever signed file shows it: the entry, its copy or the next entry. */
    static Optional<String> digestOf(Layout layout, Signer signer, long version) {
        return signed(layout, signer, version).map(Digests::sha256Hex).or(() -> signed(layout, signer, version + 1)
                .map(next -> LogEntry.parse(next, layout.logEntry(version + 1), version + 1)
                        .previousDigest())
                .filter(digest -> !digest.isEmpty()));
    }

    private static Optional<byte[]> signed(Layout layout, Signer signer, long version) {
        return Stream.of(layout.logEntry(version), layout.logEntryCopy(version))
                .flatMap(file -> layout
                        .store()
                        .readIfPresent(file)
                        .filter(content -> LogEntry.isSigned(content, signer, file, version))
                        .stream())
                .findFirst();
    }

    Optional<String> digest(long version) {
        return Optional.ofNullable(digests.get(version));
    }

    List<LogFault> faults() {
        return faults;
    }

    /** The entries that could be read, by version. */
    NavigableMap<Long, LogEntry> entries() {
        return entries;
    }

    /** Whether an entry records as lost a commit that the starting snapshot may include. */
    boolean overrulesStart() {
        return skipped.stream()
                .anyMatch(version -> version <= from.version()
                        && Optional.ofNullable(from.logDamage().lost().get(version))
                                .map(LostCommit::isInCheckpoint)
                                .orElse(true));
    }

    /** The snapshot after these entries. If the newest is lost, the snapshot has its version and no digest. */
    Snapshot apply() {
        List<LogEntry> applied = new ArrayList<>(entries.values());
        if (!entries.containsKey(newestVersion)) {
            LogEntry last = entries.get(newestVersion - 1);
            applied.add(new LogEntry(
                    newestVersion,
                    last == null ? from.head.time() : last.time(),
                    "",
                    last == null ? from.manifestDigest() : last.manifestDigest(),
                    Change.NONE));
        }
        Snapshot head = from.after(applied, digest(newestVersion).orElse("")).withFaults(faults);
        return head.logDamage().hasGap() ? head.withoutVanished(vanishedFrom(head)) : head;
    }

    private void add(long version, Optional<byte[]> found) {
        if (skipped.contains(version)) {
            return;
        }
        Path file = layout.logEntry(version);
        Optional<byte[]> content = found;
        Optional<LogEntry> entry = found.flatMap(bytes -> parseGenuine(bytes, version));
        if (entry.isEmpty()) {
            content = layout.store().readIfPresent(layout.logEntryCopy(version));
            entry = content.flatMap(bytes -> parseGenuine(bytes, version));
            faults.add(LogFault.of(
                    entry.isPresent() ? LogFault.Kind.ENTRY_WITH_COPY : LogFault.Kind.LOST_ENTRY,
                    version,
                    file,
                    found));
        }
        if (entry.isPresent()) {
            accept(entry.get(), content.orElseThrow());
        } else if (found.filter(bytes -> LogEntry.isSigned(bytes, signer, file, version))
                .isPresent()) {
            // Damage does not make a valid signature. The log mixes two histories, and nothing says which is right.
            throw ofAnotherHistory(version);
        } else if (version < newestVersion && digests.isEmpty()) {
            // Otherwise anyone could cut the log back as far as they like, and put junk in the newest place.
            throw new TracevaultException(
                    faults.get(0).describe() + ", and " + faults.get(1).describe() + "; restore them from a backup");
        }
    }

    private void accept(LogEntry entry, byte[] content) {
        entries.put(entry.version(), entry);
        digests.computeIfAbsent(entry.version(), unused -> Digests.sha256Hex(content));
        if (!entry.previousDigest().isEmpty()) {
            digests.put(entry.version() - 1, entry.previousDigest());
        }
        skip(entry.change().lost());
    }

    private void skip(Collection<LostCommit> commits) {
        commits.stream().filter(lost -> !lost.isInCheckpoint()).forEach(lost -> skipped.add(lost.version()));
    }

    private Optional<LogEntry> parseGenuine(byte[] content, long version) {
        Path file = layout.logEntry(version);
        Optional<String> expected = digest(version);
        return expected.isEmpty()
                ? LogEntry.parseSigned(content, signer, file, version)
                : expected.filter(Digests.sha256Hex(content)::equals)
                        .map(same -> LogEntry.parse(content, file, version));
    }

    /**
     * The files from before a gap that are no longer in place. A retired file still counts, as only compaction retires
     * files and its merged file is left out. That is not so if a later commit has rewritten a file of the lost commit,
     * and so carries the same rows.
     */
    private List<DataFile> vanishedFrom(Snapshot head) {
        long newestGap = head.logDamage().gaps().stream()
                .mapToLong(LogFault::version)
                .max()
                .orElseThrow();
        Set<String> later = pathsAddedBy(entries.tailMap(newestGap, false).values());
        Set<String> known = pathsAddedBy(entries.values());
        known.addAll(from.committed.keySet());
        known.addAll(from.setAside.keySet());
        boolean countsRetired = entries.values().stream()
                .allMatch(entry -> known.containsAll(entry.change().removedPaths()));
        List<DataFile> earlier = head.allFiles().stream()
                .filter(file -> !later.contains(file.path()))
                .toList();
        List<Boolean> exist = layout.store()
                .map(
                        earlier,
                        file -> Files.exists(layout.staged(file))
                                || !Files.notExists(layout.placed(file))
                                || (countsRetired
                                        && RetiredFiles.find(layout, file).isPresent()));
        return IntStream.range(0, earlier.size())
                .filter(index -> !exist.get(index))
                .mapToObj(earlier::get)
                .toList();
    }

    private static Set<String> pathsAddedBy(Collection<LogEntry> entries) {
        return entries.stream()
                .flatMap(entry -> entry.change().added().stream())
                .map(DataFile::path)
                .collect(Collectors.toCollection(HashSet::new));
    }

    private TracevaultException ofAnotherHistory(long version) {
        return JsonObject.damaged(
                "the log entry " + layout.logEntry(version), "it is not the one that the next entry follows");
    }
}
