package dev.tracevault.http.api;

import dev.tracevault.http.Role;
import dev.tracevault.http.WebServer;
import dev.tracevault.vault.Vault;
import io.javalin.http.HandlerType;
import java.util.Set;

/** The JSON API, which docs/how-to/dashboard.md describes. */
public final class Api implements AutoCloseable {
    private static final Set<Role> READERS = Set.of(Role.FULL, Role.MASKED);

    private final AuditLog audit;
    private final QueryRunner runner;
    private final QueryRoutes queries;
    private final FindingsRoute findings;
    private final PacketsRoute packets;
    private final VaultRoutes vaultRoutes;

    /** If auditing is on, the vault must be opened with every key, because a commit needs them all. */
    public Api(Vault vault, ApiSettings settings) {
        this.audit = new AuditLog(vault, settings.audits());
        this.runner = new QueryRunner(vault, settings);
        this.queries = new QueryRoutes(runner, audit, settings);
        this.findings = new FindingsRoute(runner, audit, settings.detections(), settings.maxRows());
        this.packets = new PacketsRoute(vault, audit);
        this.vaultRoutes = new VaultRoutes(runner, settings.federation() != null);
    }

    /**
     * Adds the API's routes to the server, after committing any audit rows that a killed server left in its journal.
     */
    public void serveOn(WebServer server) {
        audit.recover();
        server.route(HandlerType.POST, "/api/sql", READERS, queries::runSql);
        server.route(HandlerType.DELETE, "/api/sql/{id}", READERS, queries::cancel);
        server.route(HandlerType.GET, "/api/reports", READERS, (request, role) -> queries.listReports(request));
        server.route(HandlerType.GET, "/api/reports/{name}", READERS, queries::runReport);
        server.route(HandlerType.GET, "/api/search", READERS, queries::search);
        server.route(HandlerType.GET, "/api/findings", READERS, findings);
        server.route(HandlerType.GET, "/api/packets", Set.of(Role.FULL), packets);
        server.route(HandlerType.GET, "/api/schema", READERS, vaultRoutes::schema);
        server.route(HandlerType.GET, "/api/status", READERS, vaultRoutes::status);
        DashboardFiles.serveOn(server);
    }

    @Override
    public void close() {
        runner.close();
        audit.close();
    }
}
