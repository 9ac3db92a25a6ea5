package dev.tracevault.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "logins", description = "Ingests an auth log, beside fail2ban-regex.")
final class LoginsBenchmark extends Benchmark {
    private static final long FAIL2BAN_BYTES = 20_000_000;

    @Parameters(paramLabel = "FILE")
    private Path file = Path.of("");

    @Override
    List<List<Contender>> prepare(Workspace workspace) throws IOException {
        Path start = workspace.startOf(file, FAIL2BAN_BYTES);
        long startBytes = Files.size(start);
        return List.of(List.of(
                new Contender(
                                "ingest",
                                Workspace.tracevault(
                                        "ingest", file.toAbsolutePath().toString()),
                                Files.size(file))
                        .computing("Every login attempt, encrypted")
                        .checkedBy(() -> {
                            if (workspace.count("SELECT count(*) FROM auth") == 0) {
                                throw new IOException("no login attempts were found in " + file);
                            }
                        }),
                new Contender(
                                "fail2ban-regex, per byte of the first " + startBytes / 1_000_000 + " MB",
                                List.of(
                                        "fail2ban-regex",
                                        "--print-no-missed",
                                        "--print-no-ignored",
                                        start.toString(),
                                        "sshd"),
                                startBytes)
                        .computing("Counts of sshd's failures")));
    }
}
