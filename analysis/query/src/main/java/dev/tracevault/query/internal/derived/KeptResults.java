package dev.tracevault.query.internal.derived;

import dev.tracevault.io.JsonObject;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.tables.FlowTotals;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.Derivation;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.ChangedRange;
import dev.tracevault.vault.log.Snapshot;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the results of saved queries up to date. New rows are seen once, whenever they were sent and whatever crashes,
 * and a day's results are computed again in the commit that expires or corrects its rows.
 */
public final class KeptResults implements Derivation {
    /**
     * Checks the queries and stores them, and pauses any other that is stored. A new query begins with the next commit.
     *
     * @return for each table, the job that appends the results for new rows
     */
    public static Map<String, Consumer<Vault>> define(Vault vault, Map<String, String> sqlByTable, int threads) {
        Collection<KeptQuery> all = vault.untilCommitted(transaction -> {
            Snapshot base = transaction.base();
            Map<String, KeptQuery> queries = stored(vault, base);
            queries.replaceAll((table, query) -> query.paused());
            sqlByTable.forEach((table, sql) -> {
                queries.put(table, checked(vault, base, table, sql, queries.get(table), threads));
                if (base.seenBy(table).isEmpty()) {
                    transaction.takeUnseen(table);
                }
            });
            if (sqlByTable.containsKey(FlowTotals.TABLE.name())
                    && base.mark(Snapshot.OWN_TOTALS).isEmpty()) {
                transaction.mark(Snapshot.OWN_TOTALS, 1);
            }
            DefinitionStore.QUERIES.put(
                    vault,
                    transaction,
                    queries.values().stream().collect(Collectors.toMap(KeptQuery::table, KeptQuery::toJson)));
            return queries.values();
        });
        Map<String, Consumer<Vault>> jobs = new LinkedHashMap<>();
        all.stream()
                .filter(query -> !query.isPaused())
                .forEach(query -> jobs.put(query.table(), open -> append(open, query, threads)));
        return jobs;
    }

    /** Appends the results for the rows that the stored queries have yet to see. A failure is only a warning. */
    public static void catchUp(Vault vault) {
        Snapshot snapshot = vault.snapshot();
        if (!snapshot.hasReaders()) {
            return;
        }
        for (KeptQuery query : stored(vault, snapshot).values()) {
            if (!query.isPaused()) {
                try {
                    append(vault, query, Runtime.getRuntime().availableProcessors());
                } catch (TracevaultException e) {
                    vault.tell("Warning: the table " + query.table() + " lacks the results for the newest rows: "
                            + e.getMessage());
                }
            }
        }
    }

    /** Computes again each table of which the transaction would leave a file set aside. Returns their names. */
    public static List<String> rebuildSetAside(Vault vault, Transaction transaction) {
        Snapshot staged = transaction.staged(Runnable::run);
        if (staged.setAside().isEmpty() || transaction.base().logDamage().hasGap()) {
            return List.of();
        }
        List<String> rebuilt = new ArrayList<>();
        for (KeptQuery query : stored(vault, staged).values()) {
            List<DataFile> damaged = staged.setAside().stream()
                    .filter(file -> file.table().equals(query.table())
                            && staged.setAside(file).orElseThrow().version() > query.sinceVersion())
                    .toList();
            // Only the damaged rows could say which days they came from.
            if (!damaged.isEmpty() && rebuild(vault, transaction, query, query.inputDaysIn(staged))) {
                damaged.forEach(transaction.correction()::endSetAside);
                rebuilt.add(query.table());
            }
        }
        return rebuilt;
    }

    @Override
    public void follow(Vault vault, Transaction transaction, List<ChangedRange> changes) {
        Snapshot base = transaction.base();
        Map<String, KeptQuery> queries = parse(DefinitionStore.QUERIES.readFor(vault, transaction));
        if (changes.stream()
                .anyMatch(change -> change.cause() == ChangedRange.Cause.CORRECTED
                        && Tables.named(change.table()).isPresent())) {
            base.tables().stream()
                    .filter(table -> !Tables.ALL.contains(table) && table.kind() == TableKind.RESULTS)
                    .filter(table -> !queries.containsKey(table.name()))
                    .forEach(
                            table -> vault.tell(
                                    "Warning: the table " + table.name()
                                            + " is not computed again, as the vault does not hold its query. The collector stores the query when it starts with --keep."));
        }
        for (KeptQuery query : queries.values()) {
            Set<LocalDate> days = query.daysIn(changes);
            if (!days.isEmpty()) {
                rebuild(vault, transaction, query, days);
            }
        }
    }

    /** Returns whether the query ran on every day. */
    private static boolean rebuild(Vault vault, Transaction transaction, KeptQuery query, Set<LocalDate> days) {
        boolean isWhole = true;
        Snapshot staged = transaction.staged(Runnable::run);
        query.deleteResults(vault, transaction, staged, days);
        KeptTable results = new KeptTable(transaction, query.table());
        try (EmbeddedEngine engine =
                EmbeddedEngine.open(vault, Runtime.getRuntime().availableProcessors())) {
            for (LocalDate day : days) {
                isWhole &= Recomputation.attempt(
                        vault,
                        () -> query.recompute(engine, results, staged, day),
                        "the query of the table " + query.table() + " failed on the rows of " + day
                                + ", so the table lacks results for that day.");
            }
        }
        return isWhole;
    }

    private static void append(Vault vault, KeptQuery query, int threads) {
        NewRows.take(vault, query.table(), (transaction, unseen) -> {
            try (EmbeddedEngine engine = EmbeddedEngine.open(vault, threads)) {
                query.append(engine, transaction, unseen);
            }
        });
    }

    private static Map<String, KeptQuery> stored(Vault vault, Snapshot snapshot) {
        return parse(DefinitionStore.QUERIES.read(vault, snapshot));
    }

    private static Map<String, KeptQuery> parse(Map<String, JsonObject> definitions) {
        Map<String, KeptQuery> queries = new TreeMap<>();
        definitions.forEach((table, json) -> queries.put(table, KeptQuery.fromJson(table, json)));
        return queries;
    }

    private static KeptQuery checked(
            Vault vault, Snapshot snapshot, String table, String sql, @Nullable KeptQuery earlier, int threads) {
        OptionalLong seen = snapshot.seenBy(table);
        if (!ReferenceTables.NAME.matcher(table).matches()
                || (snapshot.userTables.containsKey(table) && seen.isEmpty())
                || !snapshot.allowsUsersTable(table)) {
            throw new TracevaultException("results cannot be kept as '" + table
                    + "': use lower-case letters, digits and _, and a name that no other table has");
        }
        List<String> inputs;
        boolean hasOwnTimes;
        try (EmbeddedEngine engine = EmbeddedEngine.open(vault, threads)) {
            hasOwnTimes = KeptTable.run(engine, sql, snapshot.addedAfter(snapshot.version()))
                    .names()
                    .contains(Table.TS.name());
            inputs = inputsAmong(engine.tablesReadBy(sql));
        }
        // Results that the first release kept can be told apart by day only if they have times of their own.
        long sinceVersion = earlier != null
                ? earlier.sinceVersion()
                : seen.isPresent() && hasOwnTimes ? 0 : seen.orElse(snapshot.version());
        return new KeptQuery(table, sql, inputs, sinceVersion, false);
    }

    /** Events are divided among the runs. Any other table is joined to them whole, unless the query reads no events. */
    private static List<String> inputsAmong(List<Table> read) {
        List<Table> events =
                read.stream().filter(table -> table.kind() == TableKind.EVENTS).toList();
        return (events.isEmpty() ? read : events)
                .stream().filter(Tables.ALL::contains).map(Table::name).sorted().toList();
    }
}
