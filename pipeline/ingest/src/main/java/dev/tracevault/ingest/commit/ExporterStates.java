package dev.tracevault.ingest.commit;

import static dev.tracevault.model.tables.SavedExporters.CONTENT;
import static dev.tracevault.model.tables.SavedExporters.SESSION;
import static dev.tracevault.model.tables.SavedExporters.TABLE;
import static java.util.Objects.requireNonNull;

import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Source;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.netflow.SavedCounts;
import dev.tracevault.netflow.SavedState;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.StaleSnapshotException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What earlier ingests learned of one sensor's flow exporters, such as their templates, and what this ingest adds. The
 * state is kept in an encrypted table that SQL does not see, and is replaced in the commit that adds the rows.
 */
public final class ExporterStates {
    private static final long MAX_BYTES = 128 << 20;

    private final Vault vault;
    private final @Nullable String sensor;
    private final Set<SavedState> changes = new LinkedHashSet<>();
    private final Set<String> changedSessions = new HashSet<>();
    private List<DataFile> files = List.of();
    private @Nullable List<SavedState> saved;
    private Bounds withheld = Bounds.NONE;

    ExporterStates(Vault vault, @Nullable String sensor) {
        this.vault = vault;
        this.sensor = sensor;
    }

    /**
     * Returns the stored state, starting with the exporter that has been quiet longest. The vault is read at the first
     * call.
     */
    public List<SavedState> saved() {
        return withheld.isEmpty()
                ? stored()
                : stored().stream()
                        .flatMap(part -> SavedCounts.without(part, withheld).stream())
                        .toList();
    }

    /** Hides the counters of flows that were reported since this time, as those reports are about to be read again. */
    public void withholdCountsFrom(long micros) {
        withheld = new Bounds(micros, Long.MAX_VALUE);
    }

    private List<SavedState> stored() {
        while (saved == null) {
            try {
                files = ownOf(vault.snapshot().files(TABLE));
                saved = read(files);
            } catch (StaleSnapshotException replaced) {
                // Another ingest has just replaced a file, and the next snapshot has its successor.
            }
        }
        return saved;
    }

    /** Takes a decoder's new state of every session from which it read an export. */
    public void update(List<SavedState> changed) {
        changes.addAll(changed);
        changed.forEach(part -> changedSessions.add(part.session()));
    }

    /**
     * Replaces the old state with the new one in the transaction, if anything has changed. Call it just before the
     * commit.
     */
    void write(Transaction transaction, Source source) {
        if (changes.isEmpty()) {
            return;
        }
        // Withheld counters may be newer than the decoder's, so both are kept, and the next ingest merges them.
        List<SavedState> parts = Stream.concat(
                        stored().stream()
                                .filter(part -> !withheld.isEmpty() || !changedSessions.contains(part.session())),
                        changes.stream())
                .distinct()
                .toList();
        long excessBytes =
                parts.stream().mapToLong(part -> part.content().length()).sum() - MAX_BYTES;
        Set<String> forgotten = new HashSet<>();
        RowWriter row = transaction.newSink().writer(TABLE);
        for (SavedState part : parts) {
            if (excessBytes > 0) {
                excessBytes -= part.content().length();
                forgotten.add(part.session());
            } else if (!forgotten.contains(part.session())) {
                row.begin(Math.min(part.heardMicros(), RowWriter.MAX_MICROS), source.id());
                row.setText(SESSION, part.session());
                row.setText(CONTENT, part.content());
                row.end();
            }
        }
        if (!forgotten.isEmpty()) {
            source.note("exporters whose saved state was forgotten to save room", forgotten.size());
        }
        // An ingest of other exporters may have replaced these files. Then both states stay, and the next ingest merges
        // them.
        Set<DataFile> present = new HashSet<>(vault.snapshot().files(TABLE));
        transaction.remove(files.stream().filter(present::contains).toList());
    }

    /**
     * Whether another ingest has meanwhile changed a session that this one changed too. Both may then have counted the
     * same traffic.
     */
    boolean conflictsWith(List<DataFile> committedMeanwhile) {
        if (changes.isEmpty()) {
            return false;
        }
        Set<SavedState> known = new HashSet<>(stored());
        try {
            return read(ownOf(committedMeanwhile)).stream()
                    .anyMatch(part -> changedSessions.contains(part.session()) && !known.contains(part));
        } catch (StaleSnapshotException replaced) {
            return true;
        }
    }

    private List<DataFile> ownOf(List<DataFile> candidates) {
        Set<DataFile> own = new LinkedHashSet<>();
        for (DataFile file : candidates) {
            if (file.table().equals(TABLE.name())) {
                vault.forEachRow(List.of(file), List.of(Table.SENSOR), row -> {
                    if (Objects.equals(row.getText(Table.SENSOR), sensor)) {
                        own.add(file);
                    }
                });
            }
        }
        return List.copyOf(own);
    }

    private List<SavedState> read(List<DataFile> own) {
        Set<SavedState> parts = new LinkedHashSet<>();
        vault.forEachRow(
                own,
                List.of(Table.TS, SESSION, CONTENT),
                row -> parts.add(new SavedState(
                        requireNonNull(row.getText(SESSION)),
                        row.getLong(Table.TS),
                        requireNonNull(row.getText(CONTENT)))));
        return parts.stream()
                .sorted(Comparator.comparingLong(SavedState::heardMicros))
                .toList();
    }
}
