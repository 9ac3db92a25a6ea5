package dev.tracevault.http.api;

import dev.tracevault.http.HttpStatusException;
import dev.tracevault.http.Role;
import dev.tracevault.http.WebServer;
import dev.tracevault.ingest.evidence.Extractor;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.vault.Vault;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.List;

/** Extracts a connection's packets from the kept evidence, and sends them as a capture file. */
record PacketsRoute(Vault vault, AuditLog audit) implements WebServer.Route {
    @Override
    public void answer(Context request, Role role) throws IOException {
        long id = RequestArguments.ofUrl(request)
                .number("connection")
                .orElseThrow(() -> new HttpStatusException(400, "connection is missing"));
        audit.commit(request, role, "packets", "connection " + id);
        Extractor extractor = new Extractor(vault);
        if (extractor.kept(List.of(id)).isEmpty()) {
            throw new HttpStatusException(
                    404, "no evidence holds this connection; ingest or collect with --keep-evidence");
        }
        Extractor.Found found = extractor.connection(id, Scope.ALL);
        request.contentType("application/vnd.tcpdump.pcap")
                .header("Content-Disposition", "attachment; filename=connection-" + id + ".pcap")
                .header("X-Truncated", Boolean.toString(!found.gaps().isEmpty()));
        found.writeTo(request.res().getOutputStream(), false);
    }
}
