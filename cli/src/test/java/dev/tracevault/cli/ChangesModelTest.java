package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.collector.Collector;
import dev.tracevault.collector.CollectorSettings;
import dev.tracevault.collector.jobs.ScheduledJob;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.Micros;
import dev.tracevault.query.internal.derived.KeptResults;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs random sequences of commands, and compares the tables and the derived results with a model after each one. */
class ChangesModelTest {
    private static final int EVENTS = 48;
    private static final int STEPS = 14;
    private static final List<String> USERS = List.of("ann", "joanna", "bob");
    private static final List<String> HOSTS = List.of("192.0.2.1", "192.0.2.11", "198.51.100.7", "2001:db8::1");
    private static final String FAILURES = "SELECT user_name, sum(attempts) AS n FROM auth GROUP BY 1";
    private static final String VOLUMES = "SELECT bucket(ts, 300) AS ts, sum(bytes) AS bytes FROM flows GROUP BY 1";
    private static final String[] DETECT = {"detect", "brute-force", "--set", "brute-force.failures=2", "--format=tsv"};

    /** A failed login that is logged {@code times} times within one second, or a datagram that is sent as often. */
    private record Event(boolean isLogin, int number, Instant time, String host, String user, int times) {
        int ipBytes() {
            return (host.contains(":") ? 48 : 28) + number;
        }
    }

    /** A file with a run of the events. */
    private record Cut(Path file, List<Event> events) {
        boolean isLog() {
            return events.get(0).isLogin();
        }
    }

    @TempDir
    Path folder;

    private Random random;
    private List<Event> logins;
    private List<Event> datagrams;
    private final List<Integer> unusedStarts = new ArrayList<>();
    private final List<Cut> ingested = new ArrayList<>();
    private final List<String> history = new ArrayList<>();

    /** The model: each event that the vault holds, with the inputs that brought it. */
    private final Map<Event, Set<Cut>> held = new HashMap<>();

    /** The events that the collector stored. They age from their arrival, so they do not expire here. */
    private final Set<Event> collected = new HashSet<>();

    private boolean hasExpired;

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("seeds", 3));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyTableAndDerivedResultEqualsTheModels(long seed) throws Exception {
        random = new Random(seed);
        logins = events(true);
        datagrams = events(false);
        IntStream.range(0, EVENTS - 4).forEach(unusedStarts::add);
        Collections.shuffle(unusedStarts, random);
        run("init");
        collect(List.of());
        ingest(newCut(true));
        ingest(newCut(false));

        for (int step = 0; step < STEPS; step++) {
            switch (random.nextInt(12)) {
                case 0, 1 -> ingest(newCut(true));
                case 2, 3 -> ingest(newCut(false));
                case 4 -> ingest(newCut(true), newCut(true), newCut(false));
                case 5 -> follow(newCut(true));
                case 6 -> replace();
                case 7 -> forgetValue("--host", pick(HOSTS), Event::host);
                case 8 -> forgetValue("--user", pick(USERS), Event::user);
                case 9 -> forgetSource();
                case 10 -> run("compact");
                default -> expire();
            }
            compareWithModel();
        }
        run("verify");
    }

    /** Bursts of events a few seconds apart, over several days. */
    private List<Event> events(boolean areLogins) {
        List<Event> events = new ArrayList<>();
        Instant time = Micros.toInstant(Recording.START_MICROS);
        for (int number = 0; number < EVENTS; number++) {
            time = time.plusSeconds(random.nextInt(6) == 0 ? 30_000 : 3 + random.nextInt(100));
            int times = random.nextInt(5) == 0 ? 2 : 1;
            events.add(new Event(areLogins, number, time, pick(HOSTS), areLogins ? pick(USERS) : "", times));
        }
        return events;
    }

    /** No two cuts start alike, so none is a grown copy of another. */
    private Cut newCut(boolean isLog) throws IOException {
        int from = unusedStarts.remove(0);
        List<Event> events =
                (isLog ? logins : datagrams).subList(from, Math.min(EVENTS, from + 4 + random.nextInt(25)));
        Path file = folder.resolve((isLog ? "log-" : "capture-") + from + "-" + (from + events.size()));
        return new Cut(Files.write(file, isLog ? logOf(events) : captureOf(events)), events);
    }

    /** In whole seconds, a line that ends one cut and begins another could be a real repeat. */
    private static byte[] logOf(List<Event> events) {
        return events.stream()
                .map(event -> "%s web sshd[%s]: Failed password for %s from %s port %s ssh2\n"
                        .formatted(
                                event.time().plusMillis(250),
                                100 + event.number(),
                                event.user(),
                                event.host(),
                                4000 + event.number())
                        .repeat(event.times()))
                .collect(Collectors.joining())
                .getBytes(UTF_8);
    }

    private byte[] captureOf(List<Event> events) {
        Recording recording = new Recording();
        for (Event event : events) {
            String server = event.host().contains(":") ? "2001:db8:1::9" : "203.0.113.9";
            byte[] packet = Frames.ip(
                    event.host(), server, 17, Frames.udp(4000 + event.number(), 9000, new byte[event.number()]));
            for (int copy = 0; copy < event.times(); copy++) {
                recording.ip(Micros.of(event.time()) - Recording.START_MICROS + 1234 + copy * 300_000L, packet);
            }
        }
        return random.nextBoolean() ? recording.pcap() : recording.pcapng(ByteOrder.LITTLE_ENDIAN, 9);
    }

    private void ingest(Cut... cuts) {
        run(Stream.concat(Stream.of("ingest"), Stream.of(cuts).map(cut -> cut.file()
                        .toString()))
                .toArray(String[]::new));
        ingested.addAll(List.of(cuts));
        Stream.of(cuts).forEach(this::add);
        storeFindings();
    }

    private void follow(Cut cut) throws Exception {
        history.add("follow " + cut.file());
        collect(List.of(cut.file()));
        cut.events().stream().filter(event -> !held.containsKey(event)).forEach(collected::add);
        add(cut);
        storeFindings();
    }

    private void replace() {
        if (!ingested.isEmpty()) {
            Cut cut = pick(ingested);
            run("ingest", "--replace", "--packets", cut.file().toString());
            add(cut);
            // A source that has expired is simply ingested again, and new rows are judged only on request.
        }
    }

    private void add(Cut cut) {
        for (Event event : cut.events()) {
            Set<Cut> holders = held.computeIfAbsent(event, unused -> new HashSet<>());
            // A log shares the events that another holds. A capture's known packets belong to the first alone.
            if (cut.isLog() || holders.isEmpty()) {
                holders.add(cut);
            }
        }
    }

    private void forgetValue(String option, String value, Function<Event, String> valueOf) {
        run("forget", option, value, "--yes");
        remove(event -> valueOf.apply(event).equals(value));
    }

    private void forgetSource() {
        if (!ingested.isEmpty()) {
            Cut cut = ingested.remove(random.nextInt(ingested.size()));
            for (String id : sql("SELECT source_id FROM sources WHERE name = '" + cut.file() + "'")) {
                run("forget", "--source", id, "--yes");
            }
            held.values().forEach(holders -> holders.remove(cut));
            remove(event -> held.get(event).isEmpty());
        }
    }

    private void expire() {
        Instant cutoff = logins.get(random.nextInt(EVENTS / 2)).time();
        run("expire", "--older-than", cutoff.toString());
        remove(event -> event.time().isBefore(cutoff) && !collected.contains(event));
        hasExpired = true;
    }

    private void remove(Predicate<Event> chosen) {
        List<Event> gone = held.keySet().stream().filter(chosen).toList();
        gone.forEach(held::remove);
        gone.forEach(collected::remove);
    }

    private void storeFindings() {
        run(Stream.concat(Stream.of(DETECT), Stream.of("--store")).toArray(String[]::new));
    }

    private void compareWithModel() {
        List<Event> failed = held.keySet().stream().filter(Event::isLogin).toList();
        List<Event> sent =
                held.keySet().stream().filter(event -> !event.isLogin()).toList();
        Function<Event, String> traffic = event -> event.host() + "\t" + (4000 + event.number());

        expect(
                "SELECT epoch(ts)::BIGINT, src_ip, user_name, sum(attempts) FROM auth GROUP BY ALL",
                sums(
                        failed,
                        event -> event.time().getEpochSecond() + "\t" + event.host() + "\t" + event.user(),
                        Event::times));
        expect("SELECT user_name, sum(n) FROM failures GROUP BY ALL", sums(failed, Event::user, Event::times));
        expect("SELECT src_ip, src_port, sum(packets) FROM flows GROUP BY ALL", sums(sent, traffic, Event::times));
        expect("SELECT client_ip, client_port, client_packets FROM connections", sums(sent, traffic, Event::times));
        for (String table : List.of("totals", "volumes")) {
            expect(
                    "SELECT epoch(ts)::BIGINT, sum(bytes) FROM " + table + " GROUP BY ALL",
                    sums(
                            sent,
                            event -> Long.toString(event.time().getEpochSecond() / 300 * 300),
                            event -> event.times() * event.ipBytes()));
        }
        // A finding outlives the first of its rows, so after expiry it need not be what the rule would find now.
        if (!hasExpired) {
            expect(
                    "SELECT severity, rule, ts, end_ts, subject, target, numbers FROM findings",
                    command(DETECT).rows().stream()
                            .map(row -> String.join(
                                    "\t", List.of(row.split("\t", -1)).subList(0, 7)))
                            .toList());
        }
    }

    private static List<String> sums(List<Event> events, Function<Event, String> key, ToIntFunction<Event> amount) {
        return events.stream().collect(Collectors.groupingBy(key, Collectors.summingInt(amount))).entrySet().stream()
                .map(sum -> sum.getKey() + "\t" + sum.getValue())
                .toList();
    }

    private void expect(String query, List<String> rows) {
        assertThat(sql(query))
                .as("%s, after:%n%s", query, String.join("\n", history))
                .containsExactlyInAnyOrderElementsOf(rows);
    }

    /** Starts a collector that keeps two results, and stops it once it has read the files. */
    private void collect(List<Path> followed) throws Exception {
        Vault vault = Vault.open(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")))
                .receivingLive();
        List<ScheduledJob> jobs =
                KeptResults.define(vault, Map.of("volumes", VOLUMES, "failures", FAILURES), 1).entrySet().stream()
                        .map(job -> new ScheduledJob(job.getKey(), job.getValue()))
                        .toList();
        CollectorSettings settings = new CollectorSettings(
                List.of(),
                List.of(),
                null,
                null,
                List.of(),
                null,
                List.of(),
                followed,
                List.of(),
                Duration.ofMinutes(5),
                folder.resolve("vault/_spool"),
                new IngestOptions(DecodingOptions.DEFAULTS, null, 1));
        try (Collector collector = new Collector(vault, settings, jobs, history::add)) {
            collector.start();
        }
    }

    private <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    private List<String> sql(String query) {
        return command("sql", "--format=tsv", query).rows();
    }

    private void run(String... arguments) {
        history.add(String.join(" ", arguments));
        Outcome outcome = command(arguments);
        assertThat(outcome.status())
                .as("%s%n%s", String.join("\n", history), outcome.err())
                .isZero();
    }

    private Outcome command(String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
    }
}
