package dev.tracevault.testing.hive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Moto;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.ServerProcess;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Spark as spark-submit starts it, with a metastore, and with nothing of ours but the key provider's jar. */
final class StockSpark implements AutoCloseable {
    private static final String ANSWER = "answer: ";

    final String metastore;
    private final Process process;
    private final BufferedReader answers;
    private final Path folder = ServerProcess.newFolder("hive");

    StockSpark(Path keystore) throws Exception {
        metastore = "thrift://127.0.0.1:"
                + ServerProcess.start(
                        folder, java(MetastoreMain.class.getName()), Pattern.compile("listening on port (\\d+)\\s"));
        ProcessBuilder command = java(
                "org.apache.spark.deploy.SparkSubmit",
                "--master=local[1]",
                "--jars=" + Outside.projectRoot().resolve("cluster/key-provider/target/tracevault-key-provider.jar"),
                "--conf=spark.hadoop.hive.metastore.uris=" + metastore,
                "--conf=spark.driver.host=127.0.0.1",
                "--conf=spark.ui.enabled=false",
                "--conf=spark.sql.shuffle.partitions=1",
                "--class=" + SparkSqlMain.class.getName(),
                "spark-internal");
        command.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        command.environment().put("TRACEVAULT_KEYSTORE", keystore.toString());
        Moto.shared().configure(command.environment());
        process = command.directory(folder.toFile())
                .redirectError(folder.resolve("spark.log").toFile())
                .start();
        answers = process.inputReader(UTF_8);
    }

    String sql(String statement) throws IOException {
        process.getOutputStream().write((statement.replace('\n', ' ') + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
        return answers.lines()
                .filter(line -> line.startsWith(ANSWER))
                .findFirst()
                .orElseThrow(() -> new AssertionError("Spark ended; see " + folder.resolve("spark.log")))
                .substring(ANSWER.length());
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.destroy();
    }

    private ProcessBuilder java(String... arguments) throws IOException {
        Path built = Path.of("target").toAbsolutePath();
        String libraries = Files.readString(built.resolve("classpath.txt"));
        assertThat(libraries).doesNotContain("/tracevault-");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-Duser.timezone=Asia/Kathmandu",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                built.resolve("classes") + File.pathSeparator + libraries));
        // Only what Spark's own scripts pass: our other options name classes that a stock Spark lacks.
        Files.readAllLines(Outside.projectRoot()
                        .resolve("cluster/hadoop/src/main/resources/dev/tracevault/cluster/internal/java.options"))
                .stream()
                .filter(option -> option.startsWith("--add-opens"))
                .forEach(command::add);
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }
}
