package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds reports and extracts of real captures, in random scopes, to the sums of tshark's packets. */
class CaptureRangesTest {
    private static final int ROUNDS = 8;
    private static final int TCP = 6;

    private record Seen(long second, String src, String dst, long protocol, List<String> ports, long bytes) {}

    /** Some flags, and the packets that they choose. */
    private record Choice(List<String> flags, Predicate<Seen> test) {
        Choice and(Choice other) {
            return new Choice(
                    Stream.concat(flags.stream(), other.flags.stream()).toList(), test.and(other.test));
        }
    }

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tcp-retransmissions-http-ranges.pcap",
                "mixed-web-browsing-large.pcap",
                "mixed-teams-reordered.pcap"
            })
    void anyRangeWindowAndFilterGivesTsharksSums(String name) throws Exception {
        Path capture = Outside.corpus("captures").resolve(name);
        List<Seen> packets = read(capture);
        run(List.of("ingest", "--keep-duplicates", "--keep-evidence", capture.toString()))
                .expect(0);
        Random random = new Random(name.hashCode());

        for (int round = 0; round < ROUNDS; round++) {
            Seen example = packets.get(random.nextInt(packets.size()));
            long from = example.second - random.nextInt(40);
            long to = example.second + 1 + random.nextInt(40);
            Choice scope = new Choice(
                            List.of("--from=" + Instant.ofEpochSecond(from), "--to=" + Instant.ofEpochSecond(to)),
                            packet -> packet.second >= from && packet.second < to)
                    .and(filter(random, example, packets));
            List<Seen> chosen = packets.stream().filter(scope.test).toList();
            int window = List.of(1, 2, 7, 10, 60, 90).get(random.nextInt(6));

            assertThat(sums(scope, "report", "top", "--limit=100000"))
                    .as("%s", scope.flags)
                    .isEqualTo(sumsBy(chosen, Seen::src));
            assertThat(sums(scope, "report", "traffic", "--window=" + window))
                    .as("%s by %s s", scope.flags, window)
                    .isEqualTo(sumsBy(chosen, packet -> Instant.ofEpochSecond(packet.second / window * window)
                            .toString()));
            Outcome extracted = run(Stream.concat(
                            Stream.of("extract", "--force", "--out=" + folder.resolve("out.pcap")),
                            scope.flags.stream())
                    .toList());
            assertThat(extracted.expect(0).err().replace(",", "")).contains("Wrote " + chosen.size() + " packet");

            String range =
                    "/* scope: {\"shares\":true} */\nSELECT coalesce(sum(client_bytes + server_bytes), 0) FROM connections WHERE protocol = 6";
            assertThat(run(List.of("sql", "--format=tsv", scope.flags.get(0), scope.flags.get(1), range))
                            .rows())
                    .containsExactly(Long.toString(packets.stream()
                            .filter(packet -> packet.protocol == TCP && packet.second >= from && packet.second < to)
                            .mapToLong(Seen::bytes)
                            .sum()));
        }
    }

    private static Choice filter(Random random, Seen example, List<Seen> packets) {
        Seen other = packets.get(random.nextInt(packets.size()));
        String network = example.src.replaceFirst("\\d+$", "");
        List<Choice> choices = List.of(
                new Choice(List.of(), packet -> true),
                new Choice(List.of("--host=" + example.dst), packet -> List.of(packet.src, packet.dst)
                        .contains(example.dst)),
                new Choice(
                        List.of("--dst=" + example.dst, "--dst=" + other.dst),
                        packet -> List.of(example.dst, other.dst).contains(packet.dst)),
                new Choice(List.of("--src=!" + other.src), packet -> !packet.src.equals(other.src)),
                new Choice(
                        List.of("--src=" + (example.src.contains(":") ? "::/0" : network + "0/24")),
                        packet ->
                                example.src.contains(":") ? packet.src.contains(":") : packet.src.startsWith(network)),
                new Choice(List.of("--protocol=" + example.protocol), packet -> packet.protocol == example.protocol),
                new Choice(
                        List.of("--port=80", "--port=443"),
                        packet -> packet.ports.contains("80") || packet.ports.contains("443")),
                new Choice(List.of("--port=!53"), packet -> !packet.ports.contains("53")));
        return choices.get(random.nextInt(choices.size()))
                .and(choices.get(random.nextBoolean() ? 0 : choices.size() - 1));
    }

    /** Bytes and packets by the first column, without empty rows. */
    private Map<String, List<Long>> sums(Choice scope, String... command) {
        List<String> arguments = Stream.of(Stream.of(command), scope.flags.stream(), Stream.of("--format=tsv"))
                .flatMap(words -> words)
                .toList();
        return run(arguments).rows().stream()
                .map(row -> row.split("\t", -1))
                .filter(cells -> !command[1].equals("traffic") || !cells[2].equals("0"))
                .collect(Collectors.toMap(
                        cells -> cells[0], cells -> List.of(Long.valueOf(cells[1]), Long.valueOf(cells[2]))));
    }

    private static Map<String, List<Long>> sumsBy(List<Seen> packets, Function<Seen, String> key) {
        return packets.stream()
                .collect(Collectors.toMap(
                        key,
                        packet -> List.of(packet.bytes, 1L),
                        (one, two) -> List.of(one.get(0) + two.get(0), one.get(1) + two.get(1))));
    }

    /** The first of each field is the outer one; these captures have no tunnels, but ICMP errors quote packets. */
    private static List<Seen> read(Path capture) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(
                List.of("-n", "-r", capture.toString(), "-Y", "ip or ipv6", "-T", "fields", "-E", "occurrence=f"));
        Stream.of(
                        "frame.time_epoch",
                        "ip.src",
                        "ip.dst",
                        "ip.proto",
                        "ip.len",
                        "ipv6.src",
                        "ipv6.dst",
                        "ipv6.nxt",
                        "ipv6.plen",
                        "tcp.srcport",
                        "tcp.dstport",
                        "udp.srcport",
                        "udp.dstport",
                        "ipv6.hopopts.nxt")
                .forEach(field -> arguments.addAll(List.of("-e", field)));
        return Outside.run("tshark", arguments.toArray(String[]::new)).stream()
                .map(line -> line.split("\t", -1))
                .map(cells -> {
                    int ip = cells[1].isEmpty() ? 5 : 1;
                    long protocol = Long.parseLong(cells[13].isEmpty() ? cells[ip + 2] : cells[13]);
                    List<String> ports = protocol == TCP
                            ? List.of(cells[9], cells[10])
                            : protocol == 17 ? List.of(cells[11], cells[12]) : List.of();
                    return new Seen(
                            Long.parseLong(cells[0].substring(0, cells[0].indexOf('.'))),
                            cells[ip],
                            cells[ip + 1],
                            protocol,
                            ports,
                            Long.parseLong(cells[ip + 3]) + (ip == 1 ? 0 : 40));
                })
                .toList();
    }

    private Outcome run(List<String> arguments) {
        return Outcome.of(
                folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments.toArray(String[]::new));
    }
}
