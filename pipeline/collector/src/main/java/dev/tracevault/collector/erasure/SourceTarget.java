package dev.tracevault.collector.erasure;

import dev.tracevault.collector.erasure.ErasurePlan.ChosenRows;
import dev.tracevault.collector.erasure.ErasurePlan.HeldEvidence;
import dev.tracevault.collector.erasure.ErasurePlan.Reason;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.CommittedLine;
import dev.tracevault.collector.spool.SpoolRecord.PendingRow;
import dev.tracevault.ingest.commit.ExporterCounts;
import dev.tracevault.ingest.commit.SourceRemoval;
import dev.tracevault.model.TableKind;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Senders;
import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that came from some sources. Their files can afterwards be ingested again. */
final class SourceTarget implements ErasureTarget {
    /** The rows that go as of one version of the vault. */
    private record Found(long version, SourceRemoval removal, Deletion senders) {}

    private final Vault vault;
    private final Set<Long> ids;
    private final List<StoredSource> chosen;
    private final List<StoredSource> others;
    private final Set<Long> earlierParts;
    private final Set<Long> laterParts;

    private @Nullable Found found;

    /** Fails unless the vault has each of the sources. */
    SourceTarget(Vault vault, Set<Long> ids) {
        this.vault = vault;
        this.ids = ids;
        List<StoredSource> all = StoredSource.readAll(vault, vault.snapshot());
        chosen = all.stream().filter(source -> ids.contains(source.id())).toList();
        others = all.stream().filter(source -> !ids.contains(source.id())).toList();
        for (long id : ids) {
            if (chosen.stream().noneMatch(source -> source.id() == id)) {
                throw new TracevaultException("the vault has no source " + id
                        + "; list them with: tracevault sql \"SELECT source_id, name FROM sources\"");
            }
        }
        Comparator<StoredSource> byOffset = Comparator.comparingLong(StoredSource::startOffset);
        laterParts = parts(byOffset, StoredSource::continues);
        earlierParts = parts(byOffset.reversed(), (part, later) -> later.continues(part));
    }

    @Override
    public List<ChosenRows> rowsIn(Snapshot snapshot) {
        Found now = findIn(snapshot);
        return Stream.concat(now.removal().deletions().stream(), Stream.of(now.senders()))
                .filter(deletion -> deletion.rows() > 0)
                .map(deletion -> new ChosenRows(deletion, Map.of(), false))
                .toList();
    }

    /** The evidence of a file that had grown is the whole file, so it holds the earlier parts too. */
    @Override
    public List<HeldEvidence> evidenceIn(Snapshot snapshot) {
        List<HeldEvidence> held = new ArrayList<>();
        EvidenceFiles.withSources(vault, snapshot).forEach((file, source) -> {
            if (source.isEmpty()) {
                if (isWithinTheirTimes(file)) {
                    held.add(new HeldEvidence(file, source, Reason.MAY_HOLD));
                }
            } else if (ids.contains(source.getAsLong())) {
                held.add(new HeldEvidence(file, source, Reason.OF_THE_SOURCE));
            } else if (laterParts.contains(source.getAsLong())) {
                held.add(new HeldEvidence(file, source, Reason.HOLDS));
            }
        });
        return held;
    }

    @Override
    public boolean mayShow(String text) {
        return true;
    }

    @Override
    public boolean mayBeIn(DataFile file, Snapshot snapshot) {
        return isWithinTheirTimes(file)
                && snapshot.tableOf(file)
                        .filter(table -> table.kind() == TableKind.EVENTS
                                || table.kind() == TableKind.KNOWN_EVENTS
                                || table.isReference())
                        .isPresent();
    }

    @Override
    public boolean mayBeInSpools() {
        return chosen.stream().anyMatch(StoredSource::isCollected);
    }

    @Override
    public List<RecordFolder> foldersAmong(List<Path> spools) {
        return spools.stream()
                .filter(spool -> mayBeInSpools())
                .map(spool -> new RecordFolder(RecordFolder.Kind.SPOOL, spool, vault.keys(), SavedCopies::new))
                .toList();
    }

    @Override
    public List<String> notesOn(Snapshot snapshot) {
        List<String> notes = new ArrayList<>();
        chosen.forEach(
                source -> notes.add("Source " + source.id() + " is " + source.name() + " (" + source.kind() + ")."));
        if (!earlierParts.isEmpty() || !laterParts.isEmpty()) {
            notes.add("The file was ingested in parts as it grew, and the other parts stay. To forget them too, add"
                    + Stream.concat(earlierParts.stream(), laterParts.stream())
                            .distinct()
                            .map(id -> " --source " + id)
                            .collect(Collectors.joining()));
        }
        long handedOver = findIn(snapshot).removal().rowsHandedOver();
        if (handedOver > 0) {
            notes.add("Other sources had some of the same events, so " + handedOver
                    + (handedOver == 1 ? " row is" : " rows are") + " stored again as theirs.");
        }
        others.stream()
                .filter(other -> other.isCapture() && ids.stream().anyMatch(other::reliesOn))
                .forEach(other -> notes.add("Source " + other.id() + " (" + other.name()
                        + ") has some of the same packets, which were stored only once and so go too."
                        + (other.isCollected()
                                ? ""
                                : " To store them again, run ingest --replace on that file afterwards.")));
        return notes;
    }

    @Override
    public void remove(Transaction transaction, List<ChosenRows> rows) {
        Set<DataFile> flows = rows.stream()
                .map(ChosenRows::deletion)
                .filter(deletion -> deletion.table().equals(Flows.TABLE))
                .flatMap(deletion -> deletion.files().stream())
                .map(Deletion.InFile::file)
                .collect(Collectors.toSet());
        Snapshot withTheirFlows = transaction
                .base()
                .keeping(one -> !one.file().table().equals(Flows.TABLE.name()) || flows.contains(one.file()));
        ExporterCounts.forget(vault, transaction, withTheirFlows, ids);
        Found now = findIn(transaction.base());
        now.removal().apply(transaction);
        transaction.delete(now.senders());
    }

    @Override
    public boolean mayComeBack() {
        return false;
    }

    /** Which rows other sources take over depends on all the files together, so any commit calls for a new search. */
    private Found findIn(Snapshot snapshot) {
        Found now = found;
        if (now == null || now.version() != snapshot.version()) {
            now = new Found(
                    snapshot.version(),
                    SourceRemoval.find(vault, snapshot, ids),
                    Deletion.ofSources(vault, Senders.TABLE, snapshot.files(Senders.TABLE), ids));
            found = now;
        }
        return now;
    }

    private boolean isWithinTheirTimes(DataFile file) {
        return chosen.stream().anyMatch(source -> source.span().overlaps(file.span()));
    }

    /** Follows the parts of the chosen sources' files in one direction. */
    private Set<Long> parts(Comparator<StoredSource> order, BiPredicate<StoredSource, StoredSource> adjoins) {
        List<StoredSource> reached = new ArrayList<>(chosen);
        Set<Long> parts = new TreeSet<>();
        for (StoredSource part : others.stream()
                .filter(other -> !other.isCollected())
                .sorted(order)
                .toList()) {
            if (reached.stream().anyMatch(known -> adjoins.test(part, known))) {
                reached.add(part);
                parts.add(part.id());
            }
        }
        return parts;
    }

    /** Takes out what a collector's saved state keeps of the sources: their latest lines, and their open connections. */
    private final class SavedCopies extends SpoolFilter {
        @Override
        Optional<SpoolRecord> leftOf(SpoolRecord record) {
            boolean isTheirs = (record instanceof PendingRow row && ids.contains(row.sourceId()))
                    || (record instanceof CommittedLine line && isTheirs(line));
            return isTheirs ? Optional.empty() : Optional.of(record);
        }

        /** A saved line does not name its source, so it goes by its time and by whether it came over the network. */
        private boolean isTheirs(CommittedLine line) {
            String kind = line.from() == null ? "followed-syslog" : "collected-syslog";
            long micros = line.correctedMicros().orElse(line.micros());
            return chosen.stream()
                    .anyMatch(source ->
                            source.kind().equals(kind) && source.span().contains(micros));
        }
    }
}
