package dev.tracevault.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.testing.ApiClient;
import dev.tracevault.testing.AuthLines;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartialAnswersTest {
    @Test
    void everyRouteSaysWhatIsSetAsideUntilItIsGivenUp(@TempDir Path folder) throws Exception {
        try (ServerHarness server = new ServerHarness(folder)
                .ingestLog(AuthLines.failedLogin("alice"))
                .start()) {
            Vault vault = Vault.open(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
            DataFile file = vault.snapshot().files(Auth.TABLE).get(0);
            ApiClient client = server.client(ServerHarness.FULL_TOKEN);
            String report = "GET /api/reports/login-failures";
            vault.untilCommitted(transaction -> {
                transaction.correction().setAside(file);
                return true;
            });
            assertThat(List.of(
                            client.call(report, ""),
                            client.call("GET /api/findings", ""),
                            client.call("POST /api/sql", "{\"query\": \"FROM auth\"}")))
                    .allSatisfy(answer -> assertThat(answer.body()).contains("\"partial\":true", "1 row of auth"));

            vault.untilCommitted(transaction -> {
                transaction.correction().endSetAside(file);
                return true;
            });
            // The report reads the same files as before, but its cached answer no longer holds.
            assertThat(client.call(report, "").body()).contains("rows").doesNotContain("artial");
        }
    }
}
