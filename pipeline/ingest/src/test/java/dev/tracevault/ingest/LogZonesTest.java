package dev.tracevault.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.FlowOptions;
import dev.tracevault.ingest.format.LocalMachine;
import dev.tracevault.ingest.format.LocalTimes;
import dev.tracevault.ingest.format.ReplaceHint;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.vault.Vault;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every login is at noon on its log's clock, so its hour in UTC shows which zone was taken. */
class LogZonesTest {
    private static final String SHOWS_TOKYO = "2025-03-20T12:00:00+09:00 gate cron[1]: started\n";

    private record InOslo(String name, Path logFolder) implements LocalMachine {
        @Override
        public ZoneId zone() {
            return ZoneId.of("Europe/Oslo");
        }
    }

    @TempDir
    Path folder;

    private String machineName = "desk.example.net";
    private ZoneId stated;

    @Test
    void onlyTheMachinesOwnLogTakesItsZone() throws IOException {
        IngestSummary summary = ingest(
                write("a", login("Mar  1", "Desk", "winter") + login("Jul  1", "Desk", "summer")),
                write("b", login("Mar  2", "desk.example.org", "namesake")),
                write("var/log/c", login("Mar  3", "gate", "relayed") + login("Mar  3", "desk", "local")));

        assertThat(hours()).isEqualTo(Map.of("winter", 11, "summer", 10, "namesake", 12, "relayed", 11, "local", 11));
        assertThat(hintOf(summary, 0).advice()).contains("Europe/Oslo", "this machine's own");
        assertThat(hintOf(summary, 1).advice()).contains("as UTC", "shows no zone");
        assertThat(hintOf(summary, 1).arguments()).containsExactly("--zone", "ZONE");
    }

    @Test
    void aGenericNameCountsOnlyInTheLogFolderOrAPipe() throws IOException {
        machineName = "ubuntu";

        ingest(write("a", login("Mar  1", "ubuntu", "copied")), write("var/log/b", login("Mar  2", "ubuntu", "own")));
        newIngest().run(List.of("-"), stream(login("Mar  3", "ubuntu", "piped")));

        assertThat(hours()).isEqualTo(Map.of("copied", 12, "own", 11, "piped", 11));
    }

    @Test
    void whatALogShowsBeatsTheMachineButNotTheUser() throws IOException {
        machineName = "gate";

        ingest(write("a", login("Mar  1", "gate", "shown") + SHOWS_TOKYO));
        newIngest().run(List.of("-"), stream(login("Mar  2", "gate", "piped") + SHOWS_TOKYO));
        // The machine's zone agrees with this offset, and also knows when summer time begins.
        ingest(write("b", SHOWS_TOKYO.replace("+09", "+01") + login("Jul  1", "gate", "agrees")));
        stated = ZoneId.of("-02:00");
        IngestSummary summary = ingest(write("c", login("Mar  3", "gate", "stated") + SHOWS_TOKYO));

        assertThat(hours()).isEqualTo(Map.of("shown", 3, "piped", 3, "agrees", 10, "stated", 14));
        assertThat(summary.inputs().get(0).replaceHints()).isEmpty();
    }

    @Test
    void aGrownLogKeepsItsZoneAndOffersTheOneThatItNowShows() throws IOException {
        ingest(write("a", login("Mar  1", "gate", "first")));
        IngestSummary summary = ingest(write("a", SHOWS_TOKYO + login("Mar 21", "gate", "second")));
        stated = ZoneId.of("-02:00");
        ingest(write("b", login("Mar  1", "mail", "stated")));
        stated = null;
        ingest(write("b", login("Mar  2", "mail", "later")));

        assertThat(hours()).isEqualTo(Map.of("first", 12, "second", 12, "stated", 14, "later", 14));
        assertThat(hintOf(summary, 0).arguments()).containsExactly("--zone", "+09:00");
    }

    @Test
    void rotatedSiblingsShareAZone() throws IOException {
        ingest(
                write("auth.log.2", login("Mar  1", "gate", "older")),
                write("auth.log.1", login("Mar 19", "gate", "showing") + SHOWS_TOKYO));
        ingest(
                write("auth.log", login("Mar 25", "gate", "newer")),
                write("auth.log.3", login("Mar 26", "mail", "stranger")));

        assertThat(hours()).isEqualTo(Map.of("older", 3, "showing", 3, "newer", 3, "stranger", 12));
    }

    @Test
    void anUploadIsNeverTheServersOwnLogNorItsSibling() throws IOException {
        Path own = write("var/log/auth.log", login("Mar  3", "desk", "own"));

        upload(own, null, login("Mar  1", "desk", "plain"));
        upload(own, ZoneId.of("+05:00"), login("Mar  2", "desk", "stated"));
        ingest(own);

        assertThat(hours()).isEqualTo(Map.of("plain", 12, "stated", 7, "own", 11));
    }

    private static String login(String day, String host, String user) {
        return day + " 12:00:00 " + host + " sshd[7]: Accepted password for " + user + " from 192.0.2.1 port 1 ssh2\n";
    }

    private Path write(String name, String lines) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), lines, CREATE, APPEND);
    }

    private static InputStream stream(String lines) {
        return new ByteArrayInputStream(lines.getBytes(UTF_8));
    }

    private IngestSummary ingest(Path... logs) {
        return newIngest().run(Stream.of(logs).map(Path::toString).toList(), InputStream.nullInputStream());
    }

    private void upload(Path name, ZoneId zone, String lines) {
        newIngest(new LocalTimes(2025, zone)).run(name.toString(), stream(lines), Long.MAX_VALUE);
    }

    private Ingest newIngest() {
        return newIngest(new LocalTimes(2025, stated, new InOslo(machineName, folder.resolve("var/log"))));
    }

    private Ingest newIngest(LocalTimes times) {
        DecodingOptions decoding = new DecodingOptions(false, false, FlowOptions.DEFAULTS, times);
        return new Ingest(this::vault, new IngestOptions(decoding, null, 1), Progress.NONE);
    }

    private Vault vault() {
        return Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
    }

    private static ReplaceHint hintOf(IngestSummary summary, int input) {
        return summary.inputs().get(input).replaceHints().get(0);
    }

    private Map<String, Integer> hours() {
        Map<String, Integer> hours = new TreeMap<>();
        Vault vault = vault();
        vault.forEachRow(
                vault.snapshot().files(Auth.TABLE),
                List.of(Table.TS, Auth.USER_NAME),
                row -> hours.put(row.getText(Auth.USER_NAME), (int) (row.getLong(Table.TS) / 3_600_000_000L % 24)));
        return hours;
    }
}
