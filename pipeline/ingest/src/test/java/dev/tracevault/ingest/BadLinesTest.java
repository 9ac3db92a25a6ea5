package dev.tracevault.ingest;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an ingest reports of lines that give no rows. */
class BadLinesTest {
    private static final String GOOD = "{\"ts\":1741507201,\"note\":\"A\"}\n";
    private static final String BAD = "{\"ts\":\"soon\",\"note\":\"A\"}\n";
    private static final String CAUSE = " × record whose ts is missing or invalid (first at line ";

    @TempDir
    Path folder;

    @Test
    void theFirstBadLineIsNumberedFromTheStartOfAFileThatHasGrown() throws IOException {
        InputReport first = append(GOOD.repeat(5000) + "\n" + BAD + GOOD + BAD);
        assertThat(first.problems()).contains("2" + CAUSE + "5002)");
        assertThat(first.storesNothing()).isFalse();

        assertThat(append(GOOD + GOOD.substring(0, 9)).problems()).anyMatch(problem -> problem.endsWith("line 5006)"));
        assertThat(append(GOOD.substring(9) + BAD).problems()).contains("1" + CAUSE + "5007)");
    }

    @Test
    void kindsThatAreNotStoredAreBoundedAndCrowdOutNoLoss() throws IOException {
        InputReport report = append(IntStream.range(0, 500)
                        .mapToObj(kind -> "{\"ts\":1741507201,\"_path\":\"kind" + kind + "\"}\n")
                        .collect(joining())
                + BAD);

        assertThat(report.storesNothing()).isTrue();
        assertThat(report.notes()).hasSize(101).containsEntry("records of still other kinds", 400L);
        assertThat(report.problems()).contains("1" + CAUSE + "501)");
    }

    private InputReport append(String text) throws IOException {
        Path log = Files.writeString(folder.resolve("notice.log"), text, CREATE, APPEND);
        return new Ingest(
                        () -> Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore"))),
                        new IngestOptions(DecodingOptions.DEFAULTS, null, 2),
                        Progress.NONE)
                .run(List.of(log.toString()), InputStream.nullInputStream())
                .inputs()
                .get(0);
    }
}
