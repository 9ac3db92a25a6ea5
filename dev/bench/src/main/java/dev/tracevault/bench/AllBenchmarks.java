package dev.tracevault.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "all", description = "Runs every benchmark beside its peers, and writes docs/performance.md's tables.")
final class AllBenchmarks implements Callable<Integer> {
    @Parameters(paramLabel = "INPUTS", description = "A folder with " + Inputs.NAMES + ".")
    private Path folder = Path.of("");

    @Option(
            names = "--larger",
            paramLabel = "DIR",
            description = "The same at ten times the size, to run 'growth' too.")
    private @Nullable Path larger;

    @Option(names = "--memory", paramLabel = "DIR", description = "A folder in memory, for 'seal' (default: /dev/shm).")
    private String memory = "/dev/shm";

    @Option(names = "--yarn", description = "Run 'engines' on the YARN of HADOOP_CONF_DIR too.")
    private boolean onYarn;

    @Option(names = "--only", split = ",", paramLabel = "NAME", description = "Just these benchmarks.")
    private List<String> only = List.of();

    @Override
    public Integer call() throws IOException {
        List<List<String>> chosen = commands().stream()
                .filter(command -> only.isEmpty() || only.contains(command.get(0)))
                .toList();
        if (chosen.size() < only.size()) {
            throw new IllegalArgumentException("--only takes "
                    + commands().stream().map(command -> command.get(0)).toList());
        }
        ResultPage page = new ResultPage(Path.of(System.getProperty("tracevault.root"), "docs", "performance.md"));
        page.replace("machine", Machine.describe());
        PrintStream terminal = System.out;
        for (List<String> command : chosen) {
            System.err.println("dev/bench/run " + String.join(" ", command));
            ByteArrayOutputStream results = new ByteArrayOutputStream();
            System.setOut(new PrintStream(results, true, UTF_8));
            int status = Bench.run(command.toArray(String[]::new));
            System.setOut(terminal);
            terminal.println(results.toString(UTF_8));
            if (status != 0) {
                return status;
            }
            page.replace(command.get(0), results.toString(UTF_8));
        }
        return 0;
    }

    private List<List<String>> commands() {
        Inputs inputs = new Inputs(folder);
        List<List<String>> commands = new ArrayList<>(List.of(
                List.of("capture", inputs.capture(), "--tshark", "--runs=3"),
                List.of("connections", "--runs=1"),
                List.of("flows", inputs.flows(), "--runs=3"),
                List.of("logins", inputs.log(), "--runs=3"),
                List.of("sensors", "--runs=3"),
                List.of("protection", inputs.flows(), "--runs=3"),
                List.of("seal", "--scratch", memory, "--runs=3"),
                onYarn
                        ? List.of("engines", inputs.capture(), "--runs=1", "--master=local[*]", "--master=yarn")
                        : List.of("engines", inputs.capture(), "--runs=1"),
                List.of("collect"),
                List.of("month"),
                List.of("dashboard", inputs.flows()),
                List.of("federation"),
                List.of("query")));
        if (larger != null) {
            commands.add(List.of("growth", folder.toString(), larger.toString(), "--runs=1"));
        }
        return commands;
    }
}
