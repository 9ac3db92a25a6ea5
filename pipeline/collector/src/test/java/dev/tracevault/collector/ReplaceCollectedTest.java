package dev.tracevault.collector;

import static dev.tracevault.testing.Frames.i32;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.ingest.Progress;
import dev.tracevault.ingest.Replace;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a collector has stored is read again, from its evidence or from the file that it followed. */
class ReplaceCollectedTest {
    private static final long ARRIVAL_NANOS = Recording.START_MICROS * 1000;
    private static final IngestOptions OPTIONS = new IngestOptions(DecodingOptions.DEFAULTS, null, 1);

    @TempDir
    Path folder;

    @Test
    void evidenceOfEachInputGivesTheSameRows() throws Exception {
        try (CollectorHarness collector = new CollectorHarness(folder)) {
            collector.keepEvidence = true;
            collector.spoolSyslog(
                    "192.0.2.7",
                    ARRIVAL_NANOS,
                    ("<38>" + line("Jan  1 00:00:00", "ann")).strip().getBytes(UTF_8));
            collector.spoolExport("192.0.2.8", ARRIVAL_NANOS, Exports.v5(0, 0, Exports.v5Record("10.0.0.1", 9, 0, 0)));
            collector.spoolPacket(
                    ARRIVAL_NANOS,
                    1,
                    Frames.ethernet(Frames.ip("192.0.2.1", "192.0.2.2", 17, Frames.udp(5, 9, i32(1)))));
            collector.startAndStop();
            List<List<String>> before = contents(collector);
            List<Long> ids = collector.sql("SELECT source_id FROM evidence").stream()
                    .map(Long::valueOf)
                    .toList();

            IngestSummary summary = new Replace(collector::vault, OPTIONS, false, Progress.NONE, null).ofEvidence(ids);

            assertThat(summary.replacedByTable()).containsEntry("auth", 1L).containsEntry("flows", 2L);
            assertThat(contents(collector)).isEqualTo(before);
        }
    }

    @Test
    void aFollowedFileTakesAnotherZone() throws Exception {
        Path log = Files.writeString(
                folder.resolve("auth.log"), line("Mar  9 10:00:00", "ann") + line("Mar  9 10:01:00", "bob"));
        try (CollectorHarness collector = new CollectorHarness(folder)) {
            collector.followed = List.of(log);
            collector.year = 2024;
            collector.start();
            collector.stop();
            assertThat(collector.sql("SELECT hour(ts) FROM auth")).containsExactly("10", "10");

            new Replace(collector::vault, OPTIONS.withTimes(null, ZoneOffset.ofHours(2)), false, Progress.NONE, null)
                    .ofFiles(List.of(log.toString()), InputStream.nullInputStream());

            assertThat(collector.sql("SELECT year(ts), hour(ts) FROM auth")).containsExactly("2024\t8", "2024\t8");
        }
    }

    private static List<List<String>> contents(CollectorHarness collector) throws IOException {
        List<List<String>> tables = new ArrayList<>();
        for (String from : List.of(
                "* FROM auth",
                "* FROM flows",
                "* FROM connections",
                "source_id, name, kind, records FROM sources",
                "source_id, sha256 FROM evidence")) {
            tables.add(collector.sql("SELECT " + from + " ORDER BY source_id"));
        }
        return tables;
    }

    private static String line(String time, String user) {
        return time + " gate sshd[7]: Failed password for " + user + " from 192.0.2.9 port 22 ssh2\n";
    }
}
