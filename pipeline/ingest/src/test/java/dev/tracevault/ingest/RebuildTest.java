package dev.tracevault.ingest;

import static dev.tracevault.ingest.ReplaceHarness.KEEPING;
import static dev.tracevault.ingest.ReplaceHarness.PLAIN;
import static dev.tracevault.ingest.ReplaceHarness.PLUS_TWO;
import static dev.tracevault.ingest.ReplaceHarness.log;
import static dev.tracevault.ingest.ReplaceHarness.traffic;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.replace.Rebuild;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.testing.Recording;
import dev.tracevault.vault.Compaction;
import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.Expiry;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RebuildTest {
    private ReplaceHarness in;

    @BeforeEach
    void createVault(@TempDir Path folder) {
        in = new ReplaceHarness(folder);
    }

    @Test
    void evidenceGivesTheSameRowsOfRotatedCaptures() throws IOException {
        Recording all = traffic(1, 90);
        in.ingest(
                KEEPING.withDecoding(DecodingOptions.DEFAULTS.withPackets()),
                in.write("1.pcap", all.slice(0, 40).pcap()),
                in.write("2.pcap", all.slice(40, 90).pcap()));
        List<Table> tables = List.of(Flows.TABLE, Connections.TABLE, Packets.TABLE);
        List<List<String>> before = tables.stream().map(in::rows).toList();

        assertThat(loseAndRepair(tables).restored()).hasSize(3);

        assertThat(tables.stream().map(in::rows).toList()).isEqualTo(before);
        assertThat(missingRows()).isEmpty();
    }

    @Test
    void aCompactedFileComesBackSourceBySource() throws IOException {
        in.ingest(KEEPING, in.write("a.log", log(0, 3)));
        String second = in.write("b.log", log(180, 185));
        in.ingest(PLUS_TWO, second);
        in.ingest(PLAIN, in.write("b.log", log(180, 186)));
        Compaction.run(in.vault, 1, false);
        List<String> before = in.rows(Auth.TABLE);

        assertThat(loseAndRepair(List.of(Auth.TABLE)).failures())
                .singleElement()
                .asString()
                .contains("b.log");
        assertThat(missingRows()).containsExactly(6L);
        loseAndRepair(List.of());
        assertThat(in.rows(Auth.TABLE)).hasSize(3);

        assertThat(in.ingest(PLAIN, second).anyProblem()).isFalse();
        assertThat(in.rows(Auth.TABLE)).isEqualTo(before);
        assertThat(missingRows()).isEmpty();
    }

    @Test
    void knownRecordsAreNotRebuiltTwice() throws IOException {
        in.ingest(KEEPING, in.write("a.log", log(0, 6)));
        in.ingest(KEEPING, in.write("b.log", log(3, 9)));
        Compaction.run(in.vault, 1, false);
        List<String> before = in.rows(Auth.TABLE);

        loseAndRepair(List.of(Auth.TABLE));

        assertThat(in.rows(Auth.TABLE)).hasSize(9).isEqualTo(before);
    }

    @Test
    void knownPacketsAreNotRebuiltTwice() throws IOException {
        Recording all = traffic(1, 200);
        in.ingest(KEEPING, in.write("1.pcap", all.slice(0, 130).pcap()));
        in.ingest(KEEPING, in.write("2.pcap", all.slice(70, 200).pcap()));
        List<String> before = in.rows(Flows.TABLE);

        assertThat(loseAndRepair(List.of(Flows.TABLE, Connections.TABLE)).failures())
                .isEmpty();

        assertThat(in.rows(Flows.TABLE)).isEqualTo(before);
        assertThat(in.sum(Connections.TABLE, Connections.CLIENT_PACKETS)).isEqualTo(200);
    }

    @Test
    void eventsThatAnotherSourceHasStoredMeanwhileAreNotDoubled() throws IOException {
        String first = in.write("a.log", log(0, 6));
        in.ingest(PLAIN, first);
        loseAndRepair(List.of(Auth.TABLE));
        in.ingest(PLAIN, in.write("b.log", log(3, 9)));

        in.ingest(PLAIN, first);

        assertThat(in.rows(Auth.TABLE, Auth.USER_NAME)).hasSize(9).doesNotHaveDuplicates();
        assertThat(missingRows()).isEmpty();
    }

    @Test
    void expiredRowsStayAway() throws IOException {
        in.ingest(KEEPING.withTimes(2025, null), in.write("a.log", log(0, 6)));
        new Expiry(Instant.parse("2025-03-09T10:02:30Z"), Long.MAX_VALUE).run(in.vault, false);

        loseAndRepair(List.of(Auth.TABLE));

        assertThat(in.rows(Auth.TABLE, Auth.USER_NAME)).containsExactly("u3", "u4", "u5");
    }

    @Test
    void forgottenRowsStayAwayUntilTheSourceIsReplaced() throws IOException {
        String file = in.write("a.log", log(0, 6));
        in.ingest(KEEPING, file);
        in.vault.untilCommitted(transaction -> {
            transaction.correction().begin();
            Rebuild.noteForgottenValue(transaction);
            return transaction.delete(Deletion.find(
                    in.vault, Auth.TABLE, transaction.base().files(Auth.TABLE), List.of(Auth.USER_NAME), row -> "u2"
                            .equals(row.getText(Auth.USER_NAME))));
        });

        assertThat(loseAndRepair(List.of(Auth.TABLE)).failures())
                .singleElement()
                .asString()
                .contains("forget");
        assertThat(in.ingest(PLAIN, file).anyProblem()).isTrue();
        assertThat(in.rows(Auth.TABLE)).isEmpty();
        assertThat(missingRows()).containsExactly(5L);

        assertThat(in.replace(PLAIN, file).inputs().get(0).hints()).anyMatch(hint -> hint.contains("forget"));
        assertThat(in.rows(Auth.TABLE)).hasSize(6);
        assertThat(missingRows()).isEmpty();
    }

    private Rebuild.Result loseAndRepair(List<Table> tables) throws IOException {
        List<DataFile> lost = tables.stream()
                .flatMap(table -> in.vault.snapshot().files(table).stream())
                .toList();
        for (DataFile file : lost) {
            Files.delete(in.vault.folder().resolve(file.path()));
        }
        return in.vault.untilCommitted(transaction -> {
            lost.forEach(transaction.correction()::setAside);
            return Replace.rebuildFromEvidence(in.vault, transaction, 1);
        });
    }

    private List<Long> missingRows() {
        Snapshot snapshot = in.vault.snapshot();
        return snapshot.setAside().stream().map(snapshot::missingRows).toList();
    }
}
