package dev.tracevault.bench;

import java.awt.Color;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "seal-matrix",
        description = "Seals and unseals each size with each cipher and number of tasks, and checks each round trip.")
final class SealMatrix implements Callable<Integer> {
    @Option(
            names = "--megabytes",
            split = ",",
            paramLabel = "N",
            description = "Sizes. Those that do not fit three times on the disk are left out.")
    private List<Long> sizes = List.of(1L, 10L, 100L, 1000L, 4400L, 32_000L);

    @Option(names = "--ciphers", split = ",", paramLabel = "NAME", description = "Default: all four.")
    private List<String> ciphers = List.of("aes-256-gcm", "aes-cbc", "desede-cbc", "des-cbc");

    @Option(names = "--tasks", split = ",", paramLabel = "N", description = "Default: 1, and one for each core.")
    private List<Integer> taskCounts =
            Stream.of(1, Runtime.getRuntime().availableProcessors()).distinct().toList();

    @Option(names = "--runs", paramLabel = "N", description = "Runs of each (default: 3).")
    private int runs = 3;

    @Option(names = "--scratch", paramLabel = "DIR", description = "Where to write (default: the temporary folder).")
    private Path scratchParent = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--chart", paramLabel = "FILE", description = "The chart (default: seal.png).")
    private Path chartFile = Path.of("seal.png");

    @Option(
            names = "--master",
            paramLabel = "URL",
            description =
                    "Run on Spark, with one executor of one core for each task. They must see the scratch folder.")
    private @Nullable String master;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Map<String, Map<Long, Double>> sealSeconds = new LinkedHashMap<>();
        System.out.println(
                "| MB | Cipher | Tasks | Seal, median s | Unseal, median s | Seal, MB/s |\n|--:|---|--:|--:|--:|--:|");
        try (Workspace workspace = Workspace.under(scratchParent)) {
            workspace.output(Workspace.tracevault("--version"));
            for (long megabytes : sizes) {
                if (3 * megabytes * 1_000_000
                        > Files.getFileStore(scratchParent).getUsableSpace()) {
                    System.err.println("Left out " + megabytes + " MB, for lack of disk.");
                    continue;
                }
                Path plain = RandomFile.write(workspace.file("plain"), megabytes * 1_000_000);
                for (String cipher : ciphers) {
                    for (int tasks : taskCounts) {
                        double[] seconds = roundTrips(workspace, plain, cipher, tasks);
                        System.out.printf(
                                Locale.ROOT,
                                "| %d | %s | %d | %.2f | %.2f | %.0f |%n",
                                megabytes,
                                cipher,
                                tasks,
                                seconds[0],
                                seconds[1],
                                megabytes / seconds[0]);
                        sealSeconds
                                .computeIfAbsent(cipher + " × " + tasks, unused -> new TreeMap<>())
                                .put(megabytes, seconds[0]);
                    }
                }
                Files.delete(plain);
            }
        }
        draw(sealSeconds);
        return 0;
    }

    /** The median seconds to seal, and to unseal. */
    private double[] roundTrips(Workspace workspace, Path plain, String cipher, int tasks)
            throws IOException, InterruptedException {
        Path sealed = workspace.file("sealed");

        List<Measurement> seals = new ArrayList<>();
        List<Measurement> unseals = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            seals.add(workspace.measure(new Contender(
                    "seal",
                    command(
                            tasks,
                            "seal",
                            "--cipher",
                            cipher,
                            "--allow-weak-cipher",
                            plain.toString(),
                            sealed.toString()),
                    0)));
            unseals.add(workspace.measure(new Contender(
                    "unseal",
                    command(
                            tasks,
                            "unseal",
                            sealed.toString(),
                            workspace.runFolder().resolve("out").toString()),
                    0)));
            RandomFile.requireSame(plain, workspace.runFolder().resolve("out"));
            Files.delete(sealed);
        }
        return new double[] {
            ResultTable.median(seals, Measurement::seconds), ResultTable.median(unseals, Measurement::seconds)
        };
    }

    private List<String> command(int tasks, String... arguments) {
        List<String> command = new ArrayList<>(Workspace.tracevault(arguments));
        if (master == null) {
            command.add("--threads=" + tasks);
        } else {
            command.addAll(
                    0,
                    List.of(
                            "env",
                            "TRACEVAULT_JAVA_OPTS=-Dspark.executor.cores=1 -Dspark.executor.instances=" + tasks));
            command.addAll(List.of("--engine", "spark", "--master", master));
        }
        return command;
    }

    private void draw(Map<String, Map<Long, Double>> series) throws IOException {
        XYChart chart = new XYChartBuilder()
                .width(800)
                .height(480)
                .title("Time to seal, by cipher × tasks")
                .xAxisTitle("Megabytes")
                .yAxisTitle("Seconds")
                .build();
        chart.getStyler().setXAxisLogarithmic(true).setYAxisLogarithmic(true).setChartBackgroundColor(Color.WHITE);
        series.forEach(
                (name, points) -> chart.addSeries(name, List.copyOf(points.keySet()), List.copyOf(points.values())));
        Files.write(chartFile, BitmapEncoder.getBitmapBytes(chart, BitmapEncoder.BitmapFormat.PNG));
    }
}
