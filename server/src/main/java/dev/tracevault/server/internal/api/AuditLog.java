package dev.tracevault.server.internal.api;

import dev.tracevault.model.internal.TracevaultException;
import dev.tracevault.query.internal.AuditTrail;
import dev.tracevault.server.internal.http.Refusal;
import dev.tracevault.server.internal.http.Role;
import dev.tracevault.server.internal.http.WebServer;
import dev.tracevault.vault.internal.Vault;
import io.javalin.http.Context;
import java.io.IOException;

/** Commits a row of {@code audit} before a request is carried out. If that fails, it is not. */
record AuditLog(Vault vault, boolean isOn) {
    void record(Context request, Role role, String action, String what) throws IOException {
        if (!isOn) {
            return;
        }
        try {
            AuditTrail.commit(vault, role.toString(), WebServer.clientOf(request), action, what);
        } catch (TracevaultException e) {
            throw new Refusal(503, "the audit log cannot be written, so nothing was run: " + e.getMessage());
        }
    }
}
