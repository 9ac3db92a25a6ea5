package dev.tracevault.server.internal.api;

import dev.tracevault.model.internal.Micros;
import dev.tracevault.model.internal.RowWriter;
import dev.tracevault.model.internal.TracevaultException;
import dev.tracevault.model.internal.tables.Audit;
import dev.tracevault.server.internal.http.Refusal;
import dev.tracevault.server.internal.http.Role;
import dev.tracevault.server.internal.http.WebServer;
import dev.tracevault.vault.internal.Transaction;
import dev.tracevault.vault.internal.Vault;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Instant;

/** Commits a row of {@code audit} before a request is carried out. If that fails, it is not. */
record AuditLog(Vault vault, boolean isOn) {
    void record(Context request, Role role, String action, String what) throws IOException {
        if (!isOn) {
            return;
        }
        try (Transaction transaction = vault.begin(null)) {
            RowWriter row = transaction.newSink().writer(Audit.TABLE);
            row.begin(Micros.of(Instant.now()), 0);
            row.setText(Audit.ROLE, role.toString());
            row.setText(Audit.CLIENT_IP, WebServer.clientOf(request).toString());
            row.setText(Audit.ACTION, action);
            row.setText(Audit.REQUEST, what);
            row.end();
            transaction.commit(Runnable::run, others -> false);
        } catch (TracevaultException e) {
            throw new Refusal(503, "the audit log cannot be written, so nothing was run: " + e.getMessage());
        }
    }
}
