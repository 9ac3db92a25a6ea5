package dev.tracevault.capture;

import static dev.tracevault.testing.Frames.fragment;
import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.udp;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Seeded traffic that is hard to split: fragments, long pauses, lost and reordered messages, and payloads that are themselves capture files. */
final class RandomTraffic {
    private final Random random;
    private final Recording recording = new Recording();
    private final List<TcpScript> scripts = new ArrayList<>();
    private final byte[] innerPcap;
    private final byte[] innerPcapng;

    private RandomTraffic(long seed) {
        random = new Random(seed);
        Recording inner = new Recording();
        IntStream.range(0, 30)
                .forEach(index -> inner.ip(index, ip("203.0.113.7", "203.0.113.8", 17, udp(7, 7, new byte[index]))));
        innerPcap = inner.pcap();
        innerPcapng = inner.pcapng(ByteOrder.LITTLE_ENDIAN, 6);
    }

    static Recording of(long seed, int steps) {
        RandomTraffic traffic = new RandomTraffic(seed);
        for (int step = 0; step < steps; step++) {
            traffic.step(step);
        }
        return traffic.recording;
    }

    private void step(int step) {
        long micros = step * 400_000L;
        String host = (random.nextBoolean() ? "192.0.2." : "2001:db8::") + (1 + random.nextInt(20));
        String peer = host.contains(":") ? "2001:db8::ffff" : "198.51.100.1";
        switch (scripts.isEmpty() ? 0 : random.nextInt(15)) {
            case 0 ->
                scripts.add(new TcpScript(recording, host, 40_000 + step, peer, 80)
                        .pause(micros)
                        .handshake());
            case 1 -> recording.ip(micros, ip(host, peer, 17, udp(5000 + random.nextInt(3), 123, new byte[48])));
            case 2 -> fragments(micros, host, peer, step);
            case 3 -> recording.frame(micros, join(new byte[12], "0806", new byte[28]));
            case 4 -> anyScript().server.send(random.nextBoolean() ? innerPcap : innerPcapng);
            case 5 -> anyScript().close();
            case 6 -> lookup(micros, host, peer, step);
            case 7, 8 ->
                exchange(
                        anyScript(),
                        "GET /%d HTTP/1.1\r\nHost: example.org\r\n\r\n"
                                .formatted(step)
                                .getBytes(UTF_8),
                        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n".getBytes(UTF_8));
            case 9 ->
                exchange(
                        anyScript(),
                        SampleMessages.clientHello("host" + step + ".example"),
                        SampleMessages.SERVER_HELLO);
            case 10 ->
                exchange(
                        new TcpScript(recording, host, 40_000 + step, peer, 53)
                                .pause(micros)
                                .handshake(),
                        SampleMessages.framed(SampleMessages.query(step, "example.org")),
                        SampleMessages.framed(SampleMessages.response(step, "example.org")));
            default -> anyScript().client.send(new byte[random.nextInt(1400)]);
        }
    }

    private void lookup(long micros, String host, String peer, int id) {
        recording.ip(micros, ip(host, peer, 17, udp(5353, 53, SampleMessages.query(id, "example.org"))));
        if (random.nextInt(4) > 0) {
            recording.ip(micros + 900, ip(peer, host, 17, udp(53, 5353, SampleMessages.response(id, "example.org"))));
        }
    }

    private void exchange(TcpScript script, byte[] request, byte[] response) {
        sendUnreliably(script.client, request);
        sendUnreliably(script.server, response);
    }

    /** Sends three pieces in any order, and sometimes loses or repeats one. */
    private void sendUnreliably(TcpScript.Side side, byte[] data) {
        int start = side.next;
        List<Integer> pieces = new ArrayList<>(List.of(0, 1, 2, random.nextInt(3)));
        Collections.shuffle(pieces, random);
        for (int piece : pieces.subList(random.nextInt(2), 4)) {
            side.next = start + piece * data.length / 3;
            side.send(Arrays.copyOfRange(data, piece * data.length / 3, (piece + 1) * data.length / 3));
        }
        side.next = start + data.length;
    }

    private TcpScript anyScript() {
        return scripts.get(random.nextInt(scripts.size())).pause(random.nextInt(20_000_000));
    }

    private void fragments(long micros, String host, String peer, int id) {
        byte[] datagram = udp(6000, 2049, new byte[1192]);
        List<Integer> offsets = new ArrayList<>(List.of(0, 400, 800));
        Collections.shuffle(offsets, random);
        for (int offset : offsets.subList(random.nextInt(4) == 0 ? 1 : 0, 3)) {
            recording.ip(micros + offset, fragment(host, peer, 17, id, datagram, offset, offset + 400));
        }
    }
}
