package dev.tracevault.query.internal;

import dev.tracevault.model.internal.IpAddress;
import dev.tracevault.model.internal.Micros;
import dev.tracevault.model.internal.RowWriter;
import dev.tracevault.model.internal.TracevaultException;
import dev.tracevault.model.internal.tables.Audit;
import dev.tracevault.vault.internal.Transaction;
import dev.tracevault.vault.internal.Vault;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes the table {@code audit}. */
public final class AuditTrail {
    private AuditTrail() {}

    public static void requireWritable(Vault vault) {
        try {
            vault.begin(null).close();
        } catch (TracevaultException e) {
            throw new TracevaultException(
                    e.getMessage()
                            + "\nThe audit log is in the vault, so it needs every key and the right to write; or give --no-audit.",
                    e);
        }
    }

    public static void commit(Vault vault, String role, @Nullable IpAddress client, String action, String request) {
        try (Transaction transaction = vault.begin(null)) {
            RowWriter row = transaction.newSink().writer(Audit.TABLE);
            row.begin(Micros.of(Instant.now()), 0);
            row.setText(Audit.ROLE, role);
            row.setText(Audit.CLIENT_IP, Objects.toString(client, null));
            row.setText(Audit.ACTION, action);
            row.setText(Audit.REQUEST, request);
            row.end();
            transaction.commit();
        }
    }
}
