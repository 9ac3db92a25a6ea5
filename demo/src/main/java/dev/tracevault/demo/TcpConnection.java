package dev.tracevault.demo;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Generates both ends of a TCP connection, as a sensor between them would see it. */
final class TcpConnection {
    private static final int FIN = 0x01;
    private static final int SYN = 0x02;
    private static final int RST = 0x04;
    private static final int PSH = 0x08;
    private static final int ACK = 0x10;
    private static final int SEGMENT_BYTES = 1400;
    private static final int SEGMENTS_PER_FLIGHT = 16;
    private static final int SEGMENT_GAP_MICROS = 120;
    private static final int RETRANSMISSION_TIMEOUT_MICROS = 220_000;
    private static final byte[] EMPTY = {};

    private final PcapBuilder capture;
    private final Random random;
    private final End client;
    private final End server;
    private long micros;
    private double faultRate;

    TcpConnection(PcapBuilder capture, Random random, long startMicros, Host client, Host server, int serverPort) {
        this.capture = capture;
        this.random = random;
        this.micros = startMicros;
        this.client = new End(client, Office.ephemeralPort(random), random.nextInt());
        this.server = new End(server, serverPort, random.nextInt());
    }

    /** Makes this share of the bursts of segments have a retransmission, and the same share have a reordering. */
    TcpConnection overPoorLink(double faultRate) {
        this.faultRate = faultRate;
        return this;
    }

    TcpConnection open() {
        sendFlags(client, SYN);
        sendFlags(server, SYN | ACK);
        sendFlags(client, ACK);
        return this;
    }

    void beRefused() {
        sendFlags(client, SYN);
        sendFlags(server, RST | ACK);
    }

    void goUnanswered() {
        for (long backOffMicros = 1_000_000; backOffMicros <= 8_000_000; backOffMicros *= 2) {
            emit(client, client.nextSequence, SYN, EMPTY);
            micros += backOffMicros;
        }
    }

    /** The client sends a message, and the server answers after a short delay. */
    TcpConnection exchange(byte[] request, byte[] response) {
        send(client, request);
        micros += 2_000 + random.nextInt(40_000);
        send(server, response);
        return this;
    }

    TcpConnection pause(long pauseMicros) {
        micros += pauseMicros;
        return this;
    }

    void close() {
        sendFlags(client, FIN | ACK);
        sendFlags(server, FIN | ACK);
        sendFlags(client, ACK);
    }

    private void send(End from, byte[] message) {
        int flightBytes = SEGMENT_BYTES * SEGMENTS_PER_FLIGHT;
        for (int start = 0; start < message.length; start += flightBytes) {
            sendFlight(from, Arrays.copyOfRange(message, start, Math.min(start + flightBytes, message.length)));
        }
    }

    private void sendFlight(End from, byte[] flight) {
        List<Integer> offsets = new ArrayList<>();
        for (int offset = 0; offset < flight.length; offset += SEGMENT_BYTES) {
            offsets.add(offset);
        }
        int lastOffset = offsets.get(offsets.size() - 1);
        boolean isFull = offsets.size() == SEGMENTS_PER_FLIGHT;
        if (isFull && random.nextDouble() < faultRate) {
            Collections.swap(offsets, 4, 5);
        }
        offsets.forEach(offset -> sendSegment(from, flight, offset));
        if (isFull && random.nextDouble() < faultRate) {
            micros += RETRANSMISSION_TIMEOUT_MICROS;
            sendSegment(from, flight, lastOffset);
        }
        from.nextSequence += flight.length;
        sendFlags(peerOf(from), ACK);
        micros += from.host.reactionMicros(random);
    }

    private void sendSegment(End from, byte[] flight, int offset) {
        int end = Math.min(offset + SEGMENT_BYTES, flight.length);
        micros += SEGMENT_GAP_MICROS;
        int flags = end == flight.length ? PSH | ACK : ACK;
        emit(from, from.nextSequence + offset, flags, Arrays.copyOfRange(flight, offset, end));
    }

    private void sendFlags(End from, int flags) {
        micros += from.host.reactionMicros(random);
        emit(from, from.nextSequence, flags, EMPTY);
        if ((flags & (SYN | FIN)) != 0) {
            from.nextSequence++;
        }
    }

    private void emit(End from, int sequence, int flags, byte[] payload) {
        End to = peerOf(from);
        int acknowledgment = (flags & ACK) == 0 ? 0 : to.nextSequence;
        FrameBuilder frames = new FrameBuilder(from.host, to.host);
        capture.add(micros, frames.tcp(from.port, to.port, sequence, acknowledgment, flags, payload));
    }

    private End peerOf(End end) {
        return end == client ? server : client;
    }

    private static final class End {
        final Host host;
        final int port;
        int nextSequence;

        End(Host host, int port, int initialSequence) {
            this.host = host;
            this.port = port;
            this.nextSequence = initialSequence;
        }
    }
}
