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
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Everything that came from some sources. Their files can afterwards be ingested again. */
final class SourceTarget implements ErasureTarget {
    private final Vault vault;
    private final Set<Long> ids;
    private final List<StoredSource> chosen;
    private final List<StoredSource> others;
    private final Set<Long> earlierParts;
    private final Set<Long> laterParts;

    private Snapshot searched = Snapshot.EMPTY;
    private List<Deletion> deletions = List.of();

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
        Snapshot added = snapshot.keeping(one -> searched.hasRemoved(one.file().path()));
        Map<String, List<Deletion.InFile>> byTable = Stream.of(
                        deletions,
                        SourceRemoval.find(vault, added, ids).deletions(),
                        List.of(Deletion.ofSources(vault, Senders.TABLE, added.files(Senders.TABLE), ids)))
                .flatMap(List::stream)
                .flatMap(deletion -> deletion.files().stream())
                .filter(rows -> !snapshot.hasRemoved(rows.file().path()))
                .collect(Collectors.groupingBy(rows -> rows.file().table(), TreeMap::new, Collectors.toList()));
        deletions = byTable.values().stream()
                .map(files -> new Deletion(snapshot.tableOf(files.get(0).file()).orElseThrow(), files))
                .toList();
        searched = snapshot;
        return deletions.stream()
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
                        .filter(table -> table.kind() == TableKind.EVENTS || table.isReference())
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
        chosen.forEach(source -> notes.add("Source " + source.id() + " is " + source.name() + " (" + source.kind() + ")."));
        if (!earlierParts.isEmpty() || !laterParts.isEmpty()) {
            notes.add("The file was ingested in parts as it grew, and the other parts stay. To forget them too, add"
                    + Stream.concat(earlierParts.stream(), laterParts.stream())
                            .distinct()
                            .map(id -> " --source " + id)
                            .collect(Collectors.joining()));
        }
        others.stream().filter(other -> ids.stream().anyMatch(other::reliesOn)).forEach(other -> notes.add("Source " + other.id() + " (" + other.name()
                + ") has some of the same records, which were stored only once and so go too."
                + (other.isCollected() ? "" : " To store them from that file, run ingest --replace on it afterwards.")));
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
        rows.forEach(ofTable -> transaction.delete(ofTable.deletion()));
    }

    @Override
    public boolean mayComeBack() {
        return false;
    }

    private boolean isWithinTheirTimes(DataFile file) {
        return chosen.stream().anyMatch(source -> source.span().overlaps(file.span()));
    }

    /** Follows the parts of the chosen sources' files in one direction. */
    private Set<Long> parts(Comparator<StoredSource> order, BiPredicate<StoredSource, StoredSource> adjoins) {
        List<StoredSource> reached = new ArrayList<>(chosen);
        Set<Long> parts = new TreeSet<>();
        for (StoredSource part : others.stream().sorted(order).toList()) {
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
                    .anyMatch(source -> source.kind().equals(kind) && source.span().contains(micros));
        }
    }
}
