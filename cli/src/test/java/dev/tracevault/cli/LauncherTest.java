package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.OfficeCapture;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class LauncherTest {
    private static final String REPORTS = "analysis/query/src/main/resources";

    @TempDir
    Path folder;

    @Test
    void buildsOnceForCommandsThatStartTogetherAndAgainWhenASourceChanges() throws Exception {
        Path project = copyOfTheProject(folder.resolve("a copy"));
        Processes shell = new Processes(folder, project.resolve("tracevault"));
        OfficeCapture.write(folder.resolve("office.pcap"));

        Path repository = mavenRepositoryWithoutSpark();
        String useRepository = "export MAVEN_OPTS=-Dmaven.repo.local=" + repository + "; ";

        Processes.Running piped = shell.start(useRepository + "cat office.pcap | tracevault ingest -");
        Outcome version = shell.run(useRepository + "tracevault --version").expect(0);
        Outcome ingest = piped.finish().expect(0);

        assertThat(version.out()).matches("tracevault [\\d.]+\n");
        assertThat(version.err() + ingest.err()).containsOnlyOnce("Building").doesNotContain("slowly");
        assertThat(shell.query("SELECT count(*) FROM sources")).containsExactly("1");
        assertThat(project.resolve("cli/target")).doesNotExist();
        assertThat(repository.resolve("org/apache/spark")).doesNotExist();
        assertThat(shell.run("find 'a copy/.launcher' -name 'spark*' -o -name cluster")
                        .expect(0)
                        .out())
                .isEmpty();

        Path report = find(project.resolve(REPORTS), "top.sql");
        Files.writeString(report, Files.readString(report));
        assertThat(shell.run("tracevault --version").err()).isEmpty();

        Files.writeString(report, Files.readString(report).replace("LIMIT", "LIMIT /* edited */"));
        assertThat(shell.run("tracevault report top --show-sql").expect(0).out())
                .contains("/* edited */");
    }

    @ParameterizedTest
    @CsvSource({
        "cli, ingest spark",
        "cli, sql --engine local",
        "cli, seal --master-key keystore: a b",
        "cli, ingest -- --master",
        "cli, catalog",
        "cli, cluster up --help",
        "cli, stream",
        "cluster, ingest --engine spark a",
        "cluster, report top --engine=Spark",
        "cluster, sql --master yarn",
        "cluster, seal a b --master=yarn",
        "cluster, cluster fs -ls -h",
        "cluster, stream -input a",
        "cluster, catalog --metastore thrift://localhost:1"
    })
    void buildsTheClusterModuleOnlyForCommandsThatNeedIt(String module, String arguments) throws Exception {
        Processes shell =
                new Processes(folder, copyOfTheProject(folder.resolve("copy")).resolve("tracevault"));
        // A Maven that says what it was asked for, and fails.
        Files.writeString(folder.resolve("bin/mvn"), "#!/bin/sh\necho \"$@\"; exit 1\n");

        assertThat(shell.run("chmod +x bin/mvn; tracevault " + arguments)
                        .expect(1)
                        .err())
                .contains(" -pl " + module + " ");
    }

    @Test
    void speaksUtf8InAnyLocale() throws Exception {
        Processes shell = withDemoVault();
        shell.run(
                "cp tracevault-demo/*.pcap 東京.pcap; LC_ALL=C tracevault ingest --vault é --sensor büro 東京.pcap; rm 東京.pcap");
        Outcome outcome = shell.run(
                "LC_ALL=C tracevault sql --vault é --format tsv \"SELECT sensor, name, '✓' FROM sources\" && rm -r é");
        assertThat(outcome.rows())
                .singleElement()
                .asString()
                .startsWith("büro\t")
                .endsWith("東京.pcap\t✓");
    }

    @Test
    void closedPipeIsQuietButAFullDeviceIsAnError() throws Exception {
        Processes shell = withDemoVault();
        assertThat(shell.run("tracevault sql --format tsv 'SELECT range AS n FROM range(9000000)' | head -2"))
                .isEqualTo(new Outcome(0, "n\n0\n", ""));

        Outside.require(Files.exists(Path.of("/dev/full")), "/dev/full");
        for (String arguments : List.of("--help", "status", "report top --format csv")) {
            assertThat(shell.run("tracevault " + arguments + " >/dev/full")
                            .expect(1)
                            .err())
                    .contains("cannot write to standard output");
        }
    }

    @Test
    void hugeTableFitsASmallHeapAndAHugeValueGetsASentence() throws Exception {
        Processes shell = withDemoVault();
        String smallHeap = "TRACEVAULT_JAVA_OPTS='-Xmx96m -XX:+UseSerialGC' tracevault sql ";
        assertThat(shell.run(smallHeap + "'SELECT range, md5(range::text) FROM range(3000000)' | tail -1")
                        .expect(0)
                        .out())
                .startsWith("2999999  ");
        assertThat(shell.run(smallHeap + "\"SELECT repeat('x', 60000000)\"")
                        .expect(1)
                        .err())
                .contains("out of memory")
                .hasLineCount(1);
    }

    /** Links to everything else that Maven has downloaded, so anything of Spark's that appears in it is new. */
    private Path mavenRepositoryWithoutSpark() throws IOException {
        Path real = Path.of(System.getProperty("localRepository"));
        Path view = folder.resolve("repository");
        Path spark = Path.of("org/apache/spark");
        for (String level : List.of("", "org", "org/apache")) {
            Files.createDirectories(view.resolve(level));
            try (Stream<Path> entries = Files.list(real.resolve(level))) {
                for (Path entry : entries.map(real::relativize)
                        .filter(entry -> !spark.startsWith(entry))
                        .toList()) {
                    Files.createSymbolicLink(view.resolve(entry), real.resolve(entry));
                }
            }
        }
        return view;
    }

    private Processes withDemoVault() throws IOException, InterruptedException {
        Processes shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
        shell.run("tracevault demo --vault vault").expect(0);
        return shell;
    }

    private static Path copyOfTheProject(Path copy) throws IOException, InterruptedException {
        Files.createDirectory(copy);
        String copySources =
                "cd \"$0\" && tar cf - tracevault pom.xml .mvn */pom.xml */*/pom.xml */src/main */*/src/main | tar xf - -C \"$1\"";
        Outside.run("sh", "-c", copySources, Outside.projectRoot().toString(), copy.toString());
        return copy;
    }

    private static Path find(Path root, String name) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.filter(path -> path.endsWith(name)).findFirst().orElseThrow();
        }
    }
}
