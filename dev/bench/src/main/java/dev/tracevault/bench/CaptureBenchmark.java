package dev.tracevault.bench;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "capture", description = "Ingests a capture, beside argus, nfpcapd and tshark.")
final class CaptureBenchmark extends Benchmark {
    private static final long TSHARK_BYTES = 200_000_000;
    private static final List<String> TSHARK_FIELDS = List.of(
            "frame.time_epoch",
            "ip.src",
            "ip.dst",
            "ipv6.src",
            "ipv6.dst",
            "ip.proto",
            "ip.len",
            "tcp.srcport",
            "tcp.dstport",
            "udp.srcport",
            "udp.dstport",
            "tcp.flags",
            "tcp.stream",
            "tcp.analysis.initial_rtt",
            "tcp.analysis.ack_rtt",
            "tcp.analysis.retransmission",
            "tcp.analysis.out_of_order",
            "tcp.analysis.zero_window",
            "http.request.method",
            "http.host",
            "http.request.uri",
            "http.referer",
            "http.user_agent",
            "http.response.code",
            "http.content_type",
            "http.content_length",
            "dns.qry.name",
            "dns.qry.type",
            "dns.flags.rcode",
            "dns.a",
            "dns.aaaa",
            "dns.cname",
            "tls.handshake.extensions_server_name",
            "tls.handshake.version",
            "tls.handshake.extensions_alpn_str");

    @Parameters(paramLabel = "FILE")
    private Path file = Path.of("");

    @Option(names = "--tshark", description = "Also run tshark, which is slow, on the first 200 MB.")
    private boolean withTshark;

    @Override
    List<List<Contender>> prepare(Workspace workspace) throws IOException {
        String input = file.toAbsolutePath().toString();
        long bytes = readIntoPageCache();
        int cores = Runtime.getRuntime().availableProcessors();
        List<Contender> contenders = new ArrayList<>(List.of(
                ingest("tracevault, " + cores + " threads", input, cores, bytes)
                        .computing("Flows, connections, TCP metrics, HTTP, DNS, TLS; encrypted"),
                ingest("tracevault, 1 thread", input, 1, bytes),
                onOneCore(ingest("tracevault, 1 thread, held to one core", input, 1, bytes)),
                new Contender("argus", List.of("argus", "-X", "-r", input, "-w", "out.argus"), bytes)
                        .computing("Two-way flows with TCP metrics"),
                new Contender("nfpcapd", List.of("nfpcapd", "-r", input, "-w", "."), bytes).computing("Flows")));
        if (withTshark) {
            contenders.add(tshark(workspace));
        }
        return List.of(contenders);
    }

    private long readIntoPageCache() throws IOException {
        return Files.copy(file, OutputStream.nullOutputStream());
    }

    private static Contender ingest(String name, String input, int threads, long bytes) {
        List<String> command = Workspace.tracevault("ingest", "--threads", Integer.toString(threads), input);
        return new Contender(name, command, bytes).alsoExiting(Workspace.SOME_INPUT_SKIPPED);
    }

    /** Holds a command to one core. Otherwise the JVM's compiler and garbage collector would use the second. */
    private static Contender onOneCore(Contender ingest) {
        List<String> command = new ArrayList<>(List.of("taskset", "-c", "0"));
        command.addAll(ingest.command());
        return new Contender(ingest.name(), command, ingest.inputBytes()).alsoExiting(Workspace.SOME_INPUT_SKIPPED);
    }

    private Contender tshark(Workspace workspace) throws IOException {
        Path start = workspace.startOf(file, TSHARK_BYTES);
        List<String> command = new ArrayList<>(List.of("tshark", "-n", "-r", start.toString(), "-T", "fields"));
        TSHARK_FIELDS.forEach(field -> command.addAll(List.of("-e", field)));
        long bytes = Files.size(start);
        // The last packet is cut, which tshark reports with a status that depends on its version.
        return new Contender("tshark, per byte of the first " + bytes / 1_000_000 + " MB", command, bytes)
                .computing("The fields that tracevault stores, as text")
                .alsoExiting(2, 14)
                .checkedBy(() -> {
                    if (Files.size(workspace.lastOutput()) == 0) {
                        throw new IOException("tshark read no packets from " + file);
                    }
                });
    }
}
