package dev.tracevault.http.api;

import dev.tracevault.http.Role;
import dev.tracevault.http.WebServer;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.query.internal.SqlFunctions;
import dev.tracevault.vault.TableSize;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.view.Views;
import io.javalin.http.Context;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The routes for the schema and the status. They read only the vault's commit log, and no data file. */
record VaultRoutes(QueryRunner runner, boolean hasFederation) {
    void schema(Context request, Role role) {
        Vault vault = runner.vault(role);
        WebServer.answer(
                request,
                200,
                Map.of(
                        "tables",
                                Views.shownFor(vault.snapshot()).stream()
                                        .map(table -> Map.of(
                                                "name", table.name(),
                                                "description", table.description(),
                                                "columns",
                                                        table.columns().stream()
                                                                .map(column -> toJson(vault, table, column))
                                                                .toList()))
                                        .toList(),
                        "functions",
                                SqlFunctions.descriptions().stream()
                                        .map(function -> Map.of(
                                                "signature", function.signature(), "description", function.text()))
                                        .toList()));
    }

    void status(Context request, Role role) {
        Vault vault = runner.vault(role);
        Snapshot snapshot = vault.snapshot();
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("role", role.toString());
        json.put("federated", hasFederation && role == Role.FULL);
        json.put("vault_id", vault.id());
        json.put("commits", snapshot.version());
        json.put("last_commit", snapshot.lastCommit().map(Instant::toString).orElse(null));
        json.put("head", snapshot.headDigest());
        json.put(
                "tables",
                snapshot.tables().stream()
                        .map(table -> TableSize.of(snapshot, table).toJson())
                        .toList());
        WebServer.answer(request, 200, json);
    }

    private static Map<String, Object> toJson(Vault vault, Table table, Column column) {
        return Map.of(
                "name", column.name(),
                "type", column.type().name(),
                "description", column.description(),
                "encrypted", Views.keyName(vault.policy(), table, column).isPresent());
    }
}
