package dev.tracevault.federation.site;

import static java.util.Objects.requireNonNull;

import dev.tracevault.federation.plan.Expression;
import dev.tracevault.federation.plan.Plan;
import dev.tracevault.federation.plan.PlanText;
import dev.tracevault.federation.plan.PseudonymKey;
import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.TableListing;
import dev.tracevault.federation.query.SiteData;
import dev.tracevault.model.Column;
import dev.tracevault.model.Protection;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.query.internal.AuditTrail;
import dev.tracevault.query.internal.SqlText;
import dev.tracevault.vault.TableSize;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.view.MissingRows;
import dev.tracevault.vault.view.QueryScope;
import dev.tracevault.vault.view.View;
import dev.tracevault.vault.view.Views;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The part of a vault that a site shares. Plans are run by tracevault's own operators; only the site's views reach DuckDB. */
public final class VaultSite implements SiteData {
    /** A view's columns have no declared protection, so address columns are recognised by these names. */
    private static final Set<String> ADDRESS_COLUMNS = Tables.ALL.stream()
            .flatMap(table -> table.columns().stream())
            .filter(column -> column.protection() == Protection.ADDRESSES)
            .map(Column::name)
            .collect(Collectors.toSet());

    private final Vault vault;
    private final Sharing sharing;
    private final Supplier<Optional<PseudonymKey>> pseudonymKey;
    private final Consumer<String> log;
    private final Map<String, ViewQuery> views = new TreeMap<>();

    /** Fails at once if the vault lacks a shared table or column, or the keys to read it. */
    public VaultSite(
            Vault vault, Sharing sharing, Supplier<Optional<PseudonymKey>> pseudonymKey, Consumer<String> log) {
        this.vault = vault;
        this.sharing = sharing;
        this.pseudonymKey = pseudonymKey;
        this.log = log;
        sharing.views().forEach((name, sql) -> views.put(name, ViewQuery.prepare(vault, name, sql)));
        Snapshot snapshot = vault.snapshot();
        Map<String, TableListing> listings = listings(snapshot, pseudonymKey.get()).stream()
                .collect(Collectors.toMap(TableListing::table, listing -> listing));
        sharing.columnsByTable().forEach((name, columns) -> {
            require(listings.containsKey(name), "the vault has no table " + name + " to share");
            List<String> shared = requireNonNull(listings.get(name)).columns().stream()
                    .map(Relation.Attribute::name)
                    .toList();
            columns.forEach(
                    column -> require(shared.contains(column), name + " has no column " + column + " to share"));
            snapshot.table(name)
                    .filter(table -> !views.containsKey(name))
                    .ifPresent(table -> vault.requireKeys(
                            table,
                            shared.stream()
                                    .map(column -> table.column(column).orElseThrow())
                                    .toList()));
        });
        require(
                !listings.containsKey(TableListing.SITES),
                "the name sites is taken by the list of peers; share that table as a view");
        sharing.keysByTable()
                .forEach((name, key) -> require(
                        Optional.ofNullable(listings.get(name))
                                .flatMap(TableListing::publication)
                                .filter(copy -> copy.positionOf(key) >= 0)
                                .isPresent(),
                        "to publish " + name + " by " + key + ", share that table with that column"));
        if (sharing.audits()) {
            AuditTrail.requireWritable(vault);
        }
    }

    @Override
    public View now() {
        Snapshot snapshot = vault.snapshot();
        Optional<PseudonymKey> key = pseudonymKey.get();
        List<TableListing> listings = listings(snapshot, key);
        return new View() {
            @Override
            public List<TableListing> listings() {
                return listings;
            }

            @Override
            public Optional<PseudonymKey> pseudonymKey() {
                return key;
            }

            @Override
            public String versionOf(String name) {
                ViewQuery view = views.get(name);
                if (view != null && view.changesByItself()) {
                    return UUID.randomUUID().toString();
                }
                return SqlText.digestOfFiles(view == null ? name : view.sql(), snapshot, TimeRange.ALL);
            }

            @Override
            public boolean isPartial(String name, TimeRange range) {
                ViewQuery view = views.get(name);
                MissingRows missing = new MissingRows(snapshot);
                new Views(snapshot.tables(), QueryScope.of(range))
                        .mentionedIn(view == null ? name : view.sql())
                        .forEach(read -> missing.add(read.stored(), read.scan(List.of(), Filter.ANY)));
                return MissingRows.isPartial(missing.notes());
            }

            @Override
            public Cursor open(Relation.Scan scan, Expression condition, TimeRange range, boolean withPseudonyms) {
                ViewQuery view = views.get(scan.table());
                List<String> names =
                        scan.columns().stream().map(Relation.Attribute::name).toList();
                // With pseudonyms, a condition must not test the real values.
                Expression onStored = withPseudonyms ? new Expression.Constant(true) : condition;
                return new SharedRows(
                        view == null
                                ? new TableCursor(vault, snapshot, scan.table(), names, onStored, range)
                                : view.open(vault, snapshot, names, range),
                        scan,
                        withPseudonyms ? key.orElseThrow(PseudonymKey::missing).pseudonyms() : null,
                        names.stream()
                                .map(name -> standsForAddress(snapshot, scan.table(), name))
                                .toList(),
                        log);
            }
        };
    }

    @Override
    public void audit(String asker, Plan plan, TimeRange range) {
        List<String> tables = plan.steps()
                .flatMap(step -> step instanceof Relation.Scan scan ? Stream.of(scan.table()) : Stream.empty())
                .distinct()
                .toList();
        if (tables.stream()
                .anyMatch(table -> sharing.columnsByTable().containsKey(table) || views.containsKey(table))) {
            if (sharing.audits()) {
                AuditTrail.commit(
                        vault,
                        "site " + asker,
                        null,
                        "federated",
                        String.join("\n", PlanText.lines(plan))
                                + (range.equals(TimeRange.ALL) ? "" : "\nFrom " + range.from() + " to " + range.to()));
            }
            log.accept("A query from " + asker + " reads " + String.join(", ", tables) + ".");
        }
    }

    @Override
    public Optional<PseudonymKey> pseudonymKey() {
        return pseudonymKey.get();
    }

    private boolean standsForAddress(Snapshot snapshot, String table, String column) {
        return snapshot.table(table)
                .filter(stored -> Tables.ALL.contains(stored) && !views.containsKey(table))
                .flatMap(stored -> stored.column(column))
                .map(known -> known.protection() == Protection.ADDRESSES)
                .orElse(ADDRESS_COLUMNS.contains(column));
    }

    private List<TableListing> listings(Snapshot snapshot, Optional<PseudonymKey> key) {
        // A site without the key lists an id that no plan can have.
        String keyId = sharing.hasPseudonyms() ? key.map(PseudonymKey::id).orElse("none") : "";
        Stream<TableListing> ofTables = Views.shownFor(snapshot).stream()
                .filter(table -> sharing.columnsByTable().containsKey(table.name()) && !views.containsKey(table.name()))
                .map(table -> listing(
                        table.name(),
                        table.columns().stream()
                                // Leave out a reference table's load time and source, which would make equal rows
                                // differ between sites.
                                .filter(column -> !table.isReference() || column.index() > Table.SOURCE_ID.index())
                                .map(column -> new Relation.Attribute(column.name(), column.type())),
                        TableSize.of(snapshot, Views.tableBehind(table)).rows(),
                        Views.isNeverCut(table),
                        keyId));
        return Stream.concat(
                        ofTables,
                        views.entrySet().stream()
                                .map(view ->
                                        listing(view.getKey(), view.getValue().columns().stream(), 0, false, keyId)))
                .toList();
    }

    private TableListing listing(
            String name, Stream<Relation.Attribute> columns, long rows, boolean ignoresTimeRange, String keyId) {
        List<String> chosen = sharing.columnsByTable().getOrDefault(name, List.of());
        return new TableListing(
                name,
                columns.filter(column -> chosen.isEmpty() || chosen.contains(column.name()))
                        .toList(),
                Long.highestOneBit(rows),
                ignoresTimeRange,
                keyId,
                sharing.keysByTable().getOrDefault(name, ""));
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new TracevaultException(otherwise);
        }
    }
}
