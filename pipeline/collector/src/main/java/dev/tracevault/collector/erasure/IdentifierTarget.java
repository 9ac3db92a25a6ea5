package dev.tracevault.collector.erasure;

import dev.tracevault.collector.erasure.ErasurePlan.ChosenRows;
import dev.tracevault.collector.erasure.ErasurePlan.HeldEvidence;
import dev.tracevault.collector.erasure.match.HostIdentifier;
import dev.tracevault.collector.erasure.match.Identifier;
import dev.tracevault.collector.erasure.match.UserIdentifier;
import dev.tracevault.filesystem.Places;
import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import dev.tracevault.model.scope.Subnet;
import dev.tracevault.model.tables.Definitions;
import dev.tracevault.query.internal.AuditTrail;
import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.scan.Row;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Everything that holds an address, a subnet's addresses or a user's name. */
final class IdentifierTarget implements ErasureTarget {
    private static final int MAX_NAMES_SHOWN = 5;

    private final Vault vault;
    private final Identifier identifier;
    private final List<String> notes;
    private final RowSearch rows;
    private final EvidenceSearch evidence;

    private IdentifierTarget(Vault vault, Identifier identifier, List<String> notes, SearchProgress progress) {
        this.vault = vault;
        this.identifier = identifier;
        this.notes = notes;
        this.rows = new RowSearch(vault, identifier, progress);
        this.evidence = new EvidenceSearch(vault, identifier, progress);
    }

    static IdentifierTarget ofHost(Vault vault, Subnet subnet, SearchProgress progress) {
        return new IdentifierTarget(vault, new HostIdentifier(subnet), List.of(), progress);
    }

    static IdentifierTarget ofUser(Vault vault, String name, SearchProgress progress) {
        UserIdentifier user = new UserIdentifier(name, userNamesQuoting(vault, new UserIdentifier(name, List.of())));
        List<String> notes = new ArrayList<>();
        notes.add("The name counts as a whole word in any case, also in URLs, host names and messages.");
        if (!user.otherUsers().isEmpty()) {
            notes.add("Other users whose names contain it stay: "
                    + user.otherUsers().stream().limit(MAX_NAMES_SHOWN).collect(Collectors.joining(", "))
                    + (user.otherUsers().size() > MAX_NAMES_SHOWN ? ", and more." : "."));
        }
        return new IdentifierTarget(vault, user, notes, progress);
    }

    @Override
    public List<ChosenRows> rowsIn(Snapshot snapshot) {
        return rows.in(snapshot);
    }

    @Override
    public List<HeldEvidence> evidenceIn(Snapshot snapshot) {
        return evidence.in(snapshot);
    }

    @Override
    public boolean mayShow(String text) {
        return !identifier.isQuotedIn(text);
    }

    @Override
    public boolean mayBeIn(DataFile file, Snapshot snapshot) {
        return snapshot.tableOf(file)
                .filter(table -> table.kind() != TableKind.DERIVED)
                .isPresent();
    }

    @Override
    public boolean mayBeInSpools() {
        return true;
    }

    @Override
    public List<RecordFolder> foldersAmong(List<Path> spools) {
        Path journals = vault.folder().resolve(AuditTrail.JOURNALS);
        List<String> names = Places.isLocal(journals) ? Layout.namesIn(journals) : List.of();
        return Stream.concat(
                        spools.stream()
                                .map(spool -> new RecordFolder(
                                        RecordFolder.Kind.SPOOL,
                                        spool,
                                        vault.keys(),
                                        () -> new IdentifierSpoolFilter(identifier))),
                        names.stream()
                                .sorted()
                                .map(journals::resolve)
                                .filter(Files::isDirectory)
                                .map(journal -> new RecordFolder(
                                        RecordFolder.Kind.AUDIT_JOURNAL, journal, vault.keys(), JournalFilter::new)))
                .toList();
    }

    @Override
    public List<String> notesOn(Snapshot snapshot) {
        List<String> all = new ArrayList<>(notes);
        List<Column> searched = identifier.columnsOf(Definitions.TABLE);
        vault.forEachRow(snapshot.files(Definitions.TABLE), Definitions.TABLE.columns(), row -> {
            if (searched.stream().anyMatch(column -> identifier.isQuotedIn(row.getText(column)))) {
                all.add("The stored definition of the " + row.getText(Definitions.KIND) + " "
                        + row.getText(Definitions.NAME) + " quotes it, and goes too. Take it out of the options of"
                        + " collect and detect --store, or they will store it again.");
            }
        });
        return all;
    }

    @Override
    public void remove(Transaction transaction, List<ChosenRows> chosen) {
        for (ChosenRows ofTable : chosen) {
            Deletion deletion = ofTable.deletion();
            if (ofTable.isBlanked()) {
                new CatalogBlanking(vault, identifier).apply(transaction, deletion);
            } else {
                rows.markClean(transaction.delete(deletion));
            }
        }
    }

    @Override
    public boolean mayComeBack() {
        return true;
    }

    private static Set<String> userNamesQuoting(Vault vault, Identifier name) {
        Snapshot snapshot = vault.snapshot();
        Row.TextTest quotes = name::isQuotedIn;
        Set<String> names = new HashSet<>();
        for (Table table : snapshot.tables()) {
            List<Column> columns = table.columnsWith(ColumnRole.USER);
            vault.forEachRow(columns.isEmpty() ? List.of() : snapshot.files(table), columns, row -> {
                for (int place = 0; place < columns.size(); place++) {
                    if (row.textPasses(place, quotes)) {
                        names.add(row.getText(columns.get(place)));
                    }
                }
            });
        }
        return names;
    }

    /** Each block of an audit journal is one row. */
    private final class JournalFilter extends BlockFilter {
        @Override
        byte[] filter(byte[] block) {
            AuditTrail.Entry entry = AuditTrail.Entry.fromBytes(block);
            if (Stream.of(entry.role(), entry.client(), entry.request()).noneMatch(identifier::isQuotedIn)) {
                return block;
            }
            records++;
            return new byte[0];
        }
    }
}
