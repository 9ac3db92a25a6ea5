package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.testing.StoredFixtures;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.Appendix;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Indexes and summaries follow the keys of the columns that they were computed from. */
class IndexKeysChangeTest {
    @TempDir
    Path folder;

    @Test
    void theyOutliveRotationAndRewrappingAndFollowProtect() throws IOException {
        StoredFixtures.copyFormat(1, folder);
        List<String> answers = answers();
        run("compact");
        assertThat(keysOf("summary sources")).containsExactly(Map.of("addresses", 2));

        run("keys", "rotate", "addresses");
        run("keys", "rewrap", "--master-key", "keystore:second");
        assertThat(answers()).isEqualTo(answers);

        run("protect", "--encrypt", "flows.src_ip=senders", "--encrypt", "flows.bytes=volumes");
        assertThat(keysOf("values src_ip")).containsExactly(Map.of("senders", 1));
        assertThat(keysOf("summary sources")).containsExactly(Map.of("addresses", 3, "senders", 1, "volumes", 1));
        assertThat(keysOf("summary totals")).containsExactly(Map.of("addresses", 3, "volumes", 1));
        assertThat(answers()).isEqualTo(answers);
        run("verify");
    }

    private List<String> answers() {
        return List.of(
                run("report", "top"),
                run("report", "top", "--by", "dst", "--src", Incident.ATTACKER),
                run("sql", "SELECT ts, sum(bytes) FROM totals GROUP BY ts ORDER BY ts"));
    }

    /** The versions of the keys that encrypt a section, in each file of flows. */
    private Set<Map<String, Integer>> keysOf(String section) {
        Vault vault = Vault.open(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
        Set<Map<String, Integer>> found = new HashSet<>();
        for (DataFile file : vault.snapshot().files(Flows.TABLE)) {
            try (Appendix appendix = vault.openAppendix(file)) {
                appendix.pagesOf(section)
                        .orElseThrow()
                        .forEach(page -> found.add(page.key().versions()));
            }
        }
        return found;
    }

    private String run(String... arguments) {
        Map<String, String> environment =
                Map.of("TRACEVAULT_VAULT", folder + "/vault", "TRACEVAULT_KEYSTORE", folder + "/keystore");
        return Outcome.of(environment, new byte[0], arguments).expect(0).out();
    }
}
