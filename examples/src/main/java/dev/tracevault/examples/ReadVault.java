package dev.tracevault.examples;

import dev.tracevault.query.VaultReader;
import java.io.IOException;
import java.nio.file.Path;

/** Prints the addresses that failed to log in most often. Arguments: VAULT KEYSTORE. */
public final class ReadVault {
    private static final String QUERY = """
            SELECT src_ip, sum(attempts) AS failures FROM auth
            WHERE outcome = 'failed' AND src_ip IS NOT NULL
            GROUP BY src_ip ORDER BY failures DESC LIMIT 5
            """;

    private ReadVault() {}

    public static void main(String[] arguments) throws IOException {
        try (VaultReader vault = VaultReader.open(arguments[0], Path.of(arguments[1]));
                VaultReader.Rows rows = vault.query(QUERY)) {
            while (rows.next()) {
                System.out.println(rows.value(0) + " failed " + rows.value(1) + " times");
            }
        }
    }
}
