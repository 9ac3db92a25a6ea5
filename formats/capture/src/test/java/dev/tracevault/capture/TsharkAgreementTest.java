package dev.tracevault.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.testing.CollectedRows;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

/** Compares handshake times and Community IDs with tshark's, on real captures. */
class TsharkAgreementTest {
    private static final String FIELDS =
            "-e frame.encap_type -e communityid -e tcp.stream -e tcp.analysis.initial_rtt -e frame.protocols ";

    @Test
    void onEveryCaptureOfTheCorpus() throws Exception {
        int handshakes = 0;
        int communityIds = 0;
        List<String> differences = new ArrayList<>();
        for (Path file : corpus()) {
            Map<String, Map<String, Object>> ours = connectionsByPacketNumber(file);
            Set<String> timedStreams = new HashSet<>();
            List<String[]> frames = tshark(file);
            // tshark never ends a connection for being idle, so where we did there is nothing to compare.
            Map<String, Set<Object>> oursByStream = frames.stream()
                    .filter(frame -> ours.get(frame[0]) != null)
                    .collect(Collectors.groupingBy(
                            frame -> frame[2],
                            Collectors.mapping(frame -> ours.get(frame[0]).get("connection_id"), Collectors.toSet())));
            for (String[] frame : frames) {
                Map<String, Object> connection = ours.get(frame[0]);
                if (connection == null) {
                    continue;
                }
                String where = file.getFileName() + " packet " + frame[0];
                if (hasOneWholeIpHeader(frame[4])) {
                    communityIds++;
                    if (!frame[1].equals(connection.get("community_id"))) {
                        differences.add(where + ": " + connection.get("community_id") + " is not " + frame[1]);
                    }
                }
                // tshark also takes a refusal for the end of a handshake.
                boolean comparable = oursByStream.get(frame[2]).size() == 1
                        && !connection.get("state").equals("refused");
                if (comparable && !frame[3].isEmpty() && timedStreams.add(frame[2])) {
                    handshakes++;
                    long theirs = new BigDecimal(frame[3]).movePointRight(6).longValue();
                    // We drop the nanoseconds of each time, and tshark those of the difference.
                    if (!(connection.get("handshake_rtt_us") instanceof Long micros
                            && Math.abs(micros - theirs) <= 1)) {
                        differences.add(where + ": " + connection.get("handshake_rtt_us") + " us is not " + theirs);
                    }
                }
            }
        }
        assertThat(differences).isEmpty();
        // tshark times 925 handshakes in the corpus, so nearly all must have been compared.
        assertThat(handshakes).isGreaterThan(900);
        assertThat(communityIds).isGreaterThan(100_000);
    }

    /** For tunnels and quoted packets, tshark hashes a mixture of the layers; for fragments, no ports. */
    private static boolean hasOneWholeIpHeader(String protocols) {
        List<String> layers = List.of(protocols.split(":", -1));
        boolean transport = Stream.of("tcp", "udp", "icmp", "icmpv6", "sctp").anyMatch(layers::contains);
        return transport
                && layers.stream()
                                .filter(layer -> layer.equals("ip") || layer.equals("ipv6"))
                                .count()
                        == 1;
    }

    private static List<Path> corpus() throws IOException {
        try (Stream<Path> files = Files.list(Outside.corpus("captures"))) {
            return files.filter(file -> file.toString().contains(".pcap"))
                    .sorted()
                    .toList();
        }
    }

    private static List<String[]> tshark(Path file) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("-n", "-r", file.toString()));
        arguments.addAll(
                List.of(("--enable-protocol communityid -o tcp.desegment_tcp_streams:FALSE -T fields " + FIELDS)
                        .split(" ", -1)));
        // tshark numbers some pcapng blocks that are not packets, so the packets are numbered again.
        List<String[]> frames = Outside.run("tshark", arguments.toArray(String[]::new)).stream()
                .map(line -> line.split("\t", -1))
                .filter(frame -> !frame[0].isEmpty())
                .toList();
        IntStream.range(0, frames.size()).forEach(index -> frames.get(index)[0] = String.valueOf(index + 1));
        return frames;
    }

    private static Map<String, Map<String, Object>> connectionsByPacketNumber(Path file) throws IOException {
        CollectedRows rows;
        try (InputStream stored = Files.newInputStream(file)) {
            rows = new Analysis()
                    .keepDuplicates()
                    .run((file.toString().endsWith(".gz") ? new GZIPInputStream(stored) : stored).readAllBytes())
                    .rows;
        }
        Map<String, Map<String, Object>> byId = rows.of(Connections.TABLE).stream()
                .collect(Collectors.toMap(row -> row.get("connection_id").toString(), row -> row));
        Map<String, Map<String, Object>> byNumber = new HashMap<>();
        rows.of(Packets.TABLE)
                .forEach(packet -> byNumber.put(
                        packet.get("number").toString(), byId.get(String.valueOf(packet.get("connection_id")))));
        return byNumber;
    }
}
