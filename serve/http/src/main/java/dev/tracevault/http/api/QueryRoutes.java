package dev.tracevault.http.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.federation.query.QueryMessages;
import dev.tracevault.http.ClientConnection;
import dev.tracevault.http.HttpStatusException;
import dev.tracevault.http.Role;
import dev.tracevault.http.WebServer;
import dev.tracevault.ingest.evidence.Extractor;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.report.Parameter;
import dev.tracevault.query.internal.report.Report;
import dev.tracevault.query.internal.report.ReportQuery;
import dev.tracevault.query.internal.report.Reports;
import dev.tracevault.query.internal.search.Search;
import dev.tracevault.vault.view.MissingRows;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes that give rows: users' SQL, reports and searches. */
final class QueryRoutes {
    private record QueryId(Role role, String id) {}

    private final QueryRunner runner;
    private final AnswerCache<Rows> answers = new AnswerCache<>(Rows::bytes);
    private final AuditLog audit;
    private final int maxRows;
    private final Map<String, Report> reports;
    private final @Nullable Function<Consumer<QueryMessages.Outcome>, Engine> federation;
    private final Map<QueryId, AtomicBoolean> cancellable = new ConcurrentHashMap<>();

    QueryRoutes(QueryRunner runner, AuditLog audit, ApiSettings settings) {
        this.runner = runner;
        this.audit = audit;
        this.maxRows = settings.maxRows();
        this.reports = settings.reports();
        this.federation = settings.federation();
    }

    void runSql(Context request, Role role) throws IOException {
        RequestArguments arguments = RequestArguments.ofBody(request);
        String sql = arguments.required("query");
        arguments.refuseFilters();
        TimeRange range = arguments.range();
        int limit =
                (int) Math.max(0, Math.min(maxRows, arguments.number("limit").orElse(Long.MAX_VALUE)));
        QueryId id = new QueryId(
                role, arguments.optional("id").orElseGet(() -> UUID.randomUUID().toString()));
        AtomicBoolean isCancelled = new AtomicBoolean();
        if (cancellable.putIfAbsent(id, isCancelled) != null) {
            throw new HttpStatusException(409, "a query with this id is running");
        }
        boolean isFederated =
                arguments.optional("federated").filter("true"::equals).isPresent();
        Map<String, Object> siteCoverage = new ConcurrentHashMap<>();
        ClientConnection connection = new ClientConnection(request);
        BooleanSupplier isAbandoned = () -> isCancelled.get() || connection.isClosed();
        Rows rows;
        try {
            audit.commit(request, role, isFederated ? "federated" : "sql", sql);
            rows = isFederated
                    ? runner.runLowPriority(
                            () -> federationClient(role, siteCoverage),
                            isAbandoned,
                            engine -> Rows.readFederated(engine, sql, range, limit))
                    : runner.runLowPriority(() -> runner.open(role), isAbandoned, engine -> {
                        engine.requireOneHarmlessQuery(sql);
                        return Rows.read(engine, sql, range, limit);
                    });
        } finally {
            cancellable.remove(id);
        }
        if (String.valueOf(request.header("Accept")).contains("text/csv")) {
            request.header(
                            "X-Truncated",
                            Boolean.toString(rows.isTruncated()
                                    || MissingRows.isPartial(rows.notes())
                                    || !siteCoverage
                                            .getOrDefault("problems", List.of())
                                            .equals(List.of())))
                    .contentType("text/csv; charset=utf-8")
                    .result(rows.toCsv().getBytes(UTF_8));
        } else {
            Map<String, Object> json = isFederated ? rows.toJson() : toJson(rows, role);
            json.putAll(siteCoverage);
            WebServer.answer(request, 200, json);
        }
    }

    void cancel(Context request, Role role) {
        AtomicBoolean isCancelled = cancellable.get(new QueryId(role, request.pathParam("id")));
        if (isCancelled == null) {
            throw new HttpStatusException(404, "no query with this id is running");
        }
        isCancelled.set(true);
        request.status(204);
    }

    void listReports(Context request) {
        WebServer.answer(
                request,
                200,
                Map.of(
                        "reports",
                        reports.values().stream()
                                .map(report -> Map.of(
                                        "name", report.name(),
                                        "description", report.description(),
                                        "parameters",
                                                report.parameters().stream()
                                                        .map(QueryRoutes::toJson)
                                                        .toList()))
                                .toList()));
    }

    void runReport(Context request, Role role) throws IOException {
        RequestArguments arguments = RequestArguments.ofUrl(request);
        String name = request.pathParam("name");
        Scope scope = arguments.scope();
        Report report = reportNamed(name);
        ReportQuery query = queryOf(report, arguments.withoutScope(), scope);
        audit.append(request, role, "report", arguments.describe(name));
        BooleanSupplier isClosed = new ClientConnection(request)::isClosed;
        Rows rows = report.path().isPresent()
                ? runUsersReport(query, role, isClosed)
                : runBuiltInReport(query, role, isClosed);
        Map<String, Object> json = toJson(rows, role);
        json.put("query", query.sql());
        WebServer.answer(request, 200, json);
    }

    void search(Context request, Role role) throws IOException {
        RequestArguments arguments = RequestArguments.ofUrl(request);
        arguments.refuseOthers(Set.of("q", "summary", "limit"));
        String value = arguments.required("q");
        Scope scope = arguments.scope();
        boolean isSummary = arguments.flag("summary");
        long limit = Math.max(0, Math.min(maxRows, arguments.number("limit").orElse(Long.MAX_VALUE)));
        audit.append(request, role, "search", arguments.describe("search"));
        Search search;
        ReportQuery query;
        try {
            search = new Search(value, scope);
            query = search.query(runner.vault(role), isSummary, limit);
        } catch (IllegalArgumentException e) {
            throw new HttpStatusException(400, String.valueOf(e.getMessage()));
        }
        Rows rows = runner.runLowPriority(
                () -> runner.open(role),
                new ClientConnection(request)::isClosed,
                engine -> Rows.read(engine, query, maxRows));
        Map<String, Object> json = toJson(rows, role);
        json.put("searched_for", search.describe());
        WebServer.answer(request, 200, json);
    }

    private Rows runBuiltInReport(ReportQuery query, Role role, BooleanSupplier isCancelled) {
        return answers.get(
                role,
                runner.vault(role).snapshot(),
                query.sql(),
                TimeRange.ALL,
                () -> runner.run(role, isCancelled, engine -> Rows.read(engine, query, maxRows)));
    }

    /** A user's report has the limits of {@link #runSql}. Its answer is not cached, as its SQL may call now(). */
    private Rows runUsersReport(ReportQuery query, Role role, BooleanSupplier isCancelled) {
        return runner.runLowPriority(() -> runner.open(role), isCancelled, engine -> {
            engine.requireOneHarmlessQuery(query.sqlWithOneMore());
            return Rows.read(engine, query, maxRows);
        });
    }

    private Report reportNamed(String name) {
        try {
            return Reports.named(reports, name);
        } catch (IllegalArgumentException e) {
            throw new HttpStatusException(404, String.valueOf(e.getMessage()));
        }
    }

    private static ReportQuery queryOf(Report report, Map<String, String> arguments, Scope scope) {
        try {
            return report.query(arguments, scope);
        } catch (IllegalArgumentException e) {
            // The message names command-line options, which in a URL have no dashes.
            throw new HttpStatusException(
                    400, String.valueOf(e.getMessage()).replace(" --", " ").replaceFirst("^--", ""));
        }
    }

    private Engine federationClient(Role role, Map<String, Object> siteCoverage) {
        if (federation == null || role != Role.FULL) {
            throw new HttpStatusException(
                    403, "federated queries need a full token, and a server with --identity and --via");
        }
        return federation.apply(
                outcome -> siteCoverage.putAll(Map.of("sites", outcome.sites(), "problems", outcome.problems())));
    }

    private Map<String, Object> toJson(Rows rows, Role role) {
        Map<String, Object> json = rows.toJson();
        List<Long> connections = role == Role.FULL ? rows.connectionIds() : List.of();
        if (!connections.isEmpty()) {
            json.put(
                    "kept_connections",
                    new Extractor(runner.vault(role))
                            .kept(connections).stream().map(Object::toString).toList());
        }
        return json;
    }

    private static Map<String, Object> toJson(Parameter parameter) {
        Map<String, Object> json =
                new TreeMap<>(Map.of("name", parameter.name(), "description", parameter.description()));
        Optional.ofNullable(parameter.defaultValue()).ifPresent(value -> json.put("default", value));
        return json;
    }
}
