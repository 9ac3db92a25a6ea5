package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.tables.Tables;
import dev.tracevault.model.tables.Traffic;
import dev.tracevault.query.internal.SqlFunctions;
import dev.tracevault.testing.Compatibility;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** What scripts, queries and clients may rely on. */
class SurfaceTest {
    @Test
    void commandsAndFlagsAreAsRecorded() throws IOException {
        Compatibility.requireAsRecorded(
                "commands", describe(Tracevault.withEveryCommand()).toList());
    }

    @Test
    void columnsAndFunctionsAreAsRecorded() throws IOException {
        Stream<String> columns = Stream.concat(Tables.ALL.stream(), Stream.of(Traffic.TABLE))
                .flatMap(table -> table.withoutInternalColumns().columns().stream()
                        .map(column -> table.name() + "." + column.name() + " " + column.type()));
        Stream<String> functions = SqlFunctions.descriptions().stream().map(SqlFunctions.Description::signature);
        Compatibility.requireAsRecorded("sql", Stream.concat(columns, functions).toList());
    }

    @Test
    void everyRecordedRouteAsksForAToken(@TempDir Path folder) throws Exception {
        try (RunningServer server = new RunningServer(folder, "collect", "--listen=127.0.0.1:0", "--serve")) {
            int port = server.port("uploads on");
            assertThat(statusOf("GET /api/never", port)).isEqualTo(404);
            for (String route : Compatibility.recorded("routes")) {
                assertThat(statusOf(route, port)).as(route).isEqualTo(401);
            }
        }
    }

    private static int statusOf(String route, int port) throws IOException, InterruptedException {
        String[] methodAndPath = route.split(" ", 2);
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + methodAndPath[1]))
                .method(methodAndPath[0], HttpRequest.BodyPublishers.noBody())
                .build();
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    /** An inherited option is listed once, where it is declared. */
    private static Stream<String> describe(CommandLine command) {
        CommandSpec spec = command.getCommandSpec();
        Stream<String> options = spec.options().stream()
                .filter(option -> !option.inherited())
                .flatMap(option ->
                        Stream.of(option.names()).map(name -> option.arity().min() > 0 ? name + " VALUE" : name));
        return Stream.of(
                        Stream.of(spec.qualifiedName()),
                        options.map(option -> spec.qualifiedName() + " " + option),
                        command.getSubcommands().values().stream().flatMap(SurfaceTest::describe))
                .flatMap(lines -> lines);
    }
}
