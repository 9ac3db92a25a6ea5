package dev.tracevault.ingest.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.commit.InputOutcome;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.commit.InputReport.Status;
import dev.tracevault.ingest.commit.KnownSource;
import dev.tracevault.model.Micros;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.text.BadTextException;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One try at committing a reference table's files, on the vault as it is when the try begins. */
final class TableAttempt {
    private final IngestCommit commit;
    private final TableOptions options;
    private final long nowMicros = Micros.of(Instant.now());

    /** The sources whose rows the table will have. A source whose rows were replaced can be loaded again. */
    private final Set<Long> heldSourceIds = new HashSet<>();

    TableAttempt(IngestCommit commit, TableOptions options) {
        this.commit = commit;
        this.options = options;
    }

    /** The result is empty, and nothing is committed, if another writer has meanwhile changed the table. */
    Optional<IngestSummary> run(List<TableInput> inputs) {
        Transaction transaction = commit.transaction();
        if (!transaction.base().allowsUsersTable(options.name())) {
            throw new TracevaultException(options.name() + " is a built-in table; give --table another name");
        }
        Optional<Table> existing =
                Optional.ofNullable(transaction.base().userTables.get(options.name()));
        List<DataFile> files = existing.map(transaction.base()::files).orElse(List.of());
        List<DataFile> kept = options.replace() ? List.of() : files;
        commit.vault()
                .forEachRow(kept, List.of(Table.SOURCE_ID), row -> heldSourceIds.add(row.getLong(Table.SOURCE_ID)));

        TableShape shape = new TableShape(options, existing.filter(any -> !kept.isEmpty()));
        List<String> hints = new ArrayList<>();
        for (TableInput input : inputs) {
            try {
                if (earlierVersionOf(input)
                        .filter(known -> known.size() == input.content.length)
                        .isEmpty()) {
                    shape.include(input.file).ifPresent(hints::add);
                }
            } catch (BadTextException e) {
                InputReport refusal = InputReport.unreadable(input.input.name(), requireNonNull(e.getMessage()));
                return Optional.of(IngestSummary.ofRefused(List.of(refusal)));
            }
        }
        Table table = shape.table();
        hints.add(describe(table));

        RowSink sink = transaction.newSink();
        inputs.forEach(input -> commit.add(load(input, table, sink, hints)));
        if (commit.outcomes().stream().anyMatch(InputOutcome::addsSource)) {
            transaction.define(table);
            transaction.remove(options.replace() ? files : List.of());
            transaction.remove(transaction.base().setAside().stream()
                    .filter(file -> options.replace() && file.table().equals(table.name()))
                    .toList());
        }
        return commit.commit(Runnable::run, true);
    }

    private Optional<KnownSource> earlierVersionOf(TableInput input) {
        return commit.sources().longestPrefixOf(input.content, heldSourceIds);
    }

    private InputOutcome load(TableInput input, Table table, RowSink sink, List<String> hints) {
        String name = input.input.name();
        Optional<KnownSource> earlier = earlierVersionOf(input);
        long startOffset = earlier.map(KnownSource::size).orElse(0L);
        Source source = new Source(commit.sources().newId(nowMicros, startOffset), startOffset);
        source.includeTime(nowMicros);
        source.end(input.content.length, null);
        if (startOffset < input.content.length) {
            try {
                long knownRows = earlier.isPresent() ? input.rowsSharedWith(earlier.get()) : 0;
                input.file.write(table, sink.writer(table), source, knownRows);
            } catch (IOException e) {
                throw new TracevaultException(name + ": " + e.getMessage() + "; nothing was committed", e);
            }
        }
        KnownSource identity = KnownSource.of(source, input.input.fullName(), input.file.kind(), input.content);
        if (earlier.isPresent() && source.records() == 0) {
            return new InputOutcome(name, Status.ALREADY_INGESTED, source, identity, List.of(), List.of());
        }
        if (earlier.isEmpty() && commit.sources().namesOf(heldSourceIds).contains(identity.name())) {
            source.hint("the rows that came from " + name + " before are still in the table; --replace swaps them");
        }
        heldSourceIds.add(source.id());
        return new InputOutcome(
                name, earlier.isEmpty() ? Status.NEW : Status.GROWN, source, identity, hints, List.of());
    }

    private static String describe(Table table) {
        return ReferenceTables.ownColumns(table).stream()
                .map(column -> column.name() + " " + column.type())
                .collect(joining(", ", "the columns of " + table.name() + " are ", ""));
    }
}
