package dev.tracevault.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tracevault.ingest.InputReport.Status;
import dev.tracevault.ingest.table.TableOptions;
import dev.tracevault.ingest.table.TableShape;
import dev.tracevault.model.Micros;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.text.BadTextException;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One try at committing a reference table's files, on the vault as it is when the try begins. */
final class TableAttempt {
    private final Vault vault;
    private final Transaction transaction;
    private final TableOptions options;
    private final Instant now = Instant.now();
    private final SourceIndex index = new SourceIndex();

    /** The sources whose rows the table will have. Those that were replaced can be loaded again. */
    private final List<KnownSource> held = new ArrayList<>();

    TableAttempt(Vault vault, Transaction transaction, TableOptions options) {
        this.vault = vault;
        this.transaction = transaction;
        this.options = options;
    }

    /** Returns nothing, and commits nothing, if another writer has meanwhile changed the table. */
    Optional<IngestSummary> run(List<TableInput> inputs) {
        Optional<Table> existing = transaction.base().table(options.name());
        List<DataFile> files = existing.map(transaction.base()::files).orElse(List.of());
        List<DataFile> kept = options.replace() ? List.of() : files;
        recallSources(kept);
        TableShape shape = new TableShape(options, existing.filter(any -> !kept.isEmpty()));
        List<String> hints = new ArrayList<>();
        for (TableInput input : inputs) {
            try {
                if (input.earlierAmong(held)
                        .filter(known -> known.size() == input.size())
                        .isEmpty()) {
                    shape.include(input.file).ifPresent(hints::add);
                }
            } catch (BadTextException e) {
                InputReport refusal = InputReport.unreadable(input.input.name(), requireNonNull(e.getMessage()));
                return Optional.of(new IngestSummary(List.of(refusal), Map.of(), List.of()));
            }
        }
        Table table = shape.table();
        hints.add(describe(table));
        RowSink sink = transaction.newSink();
        List<Reading> readings = new ArrayList<>();
        for (TableInput input : inputs) {
            readings.add(load(input, table, sink, hints));
        }
        if (readings.stream().anyMatch(Reading::addsSource)) {
            transaction.define(table);
            transaction.remove(options.replace() ? files : List.of());
        }
        if (!transaction.commit()) {
            return Optional.empty();
        }
        return Optional.of(new IngestSummary(
                readings.stream().map(Reading::report).toList(),
                transaction.rowsByTable(),
                transaction.warning().stream().toList()));
    }

    private void recallSources(List<DataFile> kept) {
        Set<Long> ids = new HashSet<>();
        vault.forEachRow(kept, List.of(Table.SOURCE_ID), row -> ids.add(row.getLong(Table.SOURCE_ID)));
        List<KnownSource> all = KnownSource.readAll(vault, transaction.base().files(Sources.TABLE));
        all.forEach(index::add);
        all.stream().filter(known -> ids.contains(known.id())).forEach(held::add);
    }

    private Reading load(TableInput input, Table table, RowSink sink, List<String> hints) {
        String name = input.input.name();
        Optional<KnownSource> earlier = input.earlierAmong(held);
        long startOffset = earlier.map(KnownSource::size).orElse(0L);
        Source source = new Source(index.newId(Micros.of(now), startOffset), startOffset);
        source.includeTime(Micros.of(now));
        source.end(input.size(), null);
        if (startOffset < input.size()) {
            try {
                long knownRows = earlier.isPresent() ? input.rowsSharedWith(earlier.get()) : 0;
                input.file.write(table, sink.writer(table), source, knownRows);
            } catch (IOException e) {
                throw new TracevaultException(name + ": " + e.getMessage() + "; nothing was committed", e);
            }
        }
        KnownSource identity = input.identity(source);
        if (earlier.isPresent() && source.records() == 0) {
            return new Reading(name, Status.ALREADY_INGESTED, source, identity, List.of(), List.of());
        }
        if (earlier.isEmpty() && held.stream().anyMatch(known -> known.name().equals(identity.name()))) {
            source.hint("the rows that came from " + name + " before are still in the table; --replace swaps them");
        }
        index.add(identity);
        held.add(identity);
        Reading reading =
                new Reading(name, earlier.isEmpty() ? Status.NEW : Status.GROWN, source, identity, hints, List.of());
        reading.writeRow(sink.writer(Sources.TABLE), now);
        return reading;
    }

    private static String describe(Table table) {
        return ReferenceTables.ownColumns(table).stream()
                .map(column -> column.name() + " " + column.type())
                .collect(joining(", ", "the columns of " + table.name() + " are ", ""));
    }
}
