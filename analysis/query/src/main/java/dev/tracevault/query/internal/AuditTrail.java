package dev.tracevault.query.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.Micros;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.tables.Audit;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes the table {@code audit}. */
public final class AuditTrail {
    /** The folder, in a local vault, that has a folder for each server's journal of uncommitted rows. */
    public static final String JOURNALS = "_audit";

    /** One row of the table. */
    public record Entry(long micros, String role, @Nullable String client, String action, String request) {
        public static Entry now(String role, @Nullable IpAddress client, String action, String request) {
            return new Entry(Micros.of(Instant.now()), role, Objects.toString(client, null), action, request);
        }

        public static Entry fromBytes(byte[] bytes) {
            String[] fields = new String(bytes, UTF_8).split("\n", 5);
            return new Entry(
                    Long.parseLong(fields[0]), fields[1], fields[2].isEmpty() ? null : fields[2], fields[3], fields[4]);
        }

        /** Encodes the entry with one field on each line. Only the last field, the request, may contain line breaks. */
        public byte[] toBytes() {
            return String.join("\n", Long.toString(micros), role, Objects.toString(client, ""), action, request)
                    .getBytes(UTF_8);
        }
    }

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
        commit(vault, List.of(Entry.now(role, client, action, request)));
    }

    public static void commit(Vault vault, List<Entry> entries) {
        try (Transaction transaction = vault.begin(null)) {
            entries.forEach(writer(transaction));
            transaction.commit();
        }
    }

    /** Adds entries to a transaction. */
    public static Consumer<Entry> writer(Transaction transaction) {
        RowWriter row = transaction.newSink().writer(Audit.TABLE);
        return entry -> {
            row.begin(entry.micros(), 0);
            row.setText(Audit.ROLE, entry.role());
            row.setText(Audit.CLIENT_IP, entry.client());
            row.setText(Audit.ACTION, entry.action());
            row.setText(Audit.REQUEST, entry.request());
            row.end();
        };
    }
}
