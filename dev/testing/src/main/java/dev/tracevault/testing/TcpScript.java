package dev.tracevault.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Plays both sides of a TCP connection into a recording, a millisecond a packet unless told to wait. */
public final class TcpScript {
    public final Side client;
    public final Side server;

    private final Recording recording;
    private long micros;

    public TcpScript(Recording recording, String clientIp, int clientPort, String serverIp, int serverPort) {
        this.recording = recording;
        client = new Side(clientIp, clientPort, 1000);
        server = new Side(serverIp, serverPort, 5000);
    }

    /** A connection from 192.0.2.1 port 40000 to 198.51.100.1. */
    public static TcpScript toPort(Recording recording, int serverPort) {
        return new TcpScript(recording, "192.0.2.1", 40_000, "198.51.100.1", serverPort);
    }

    public TcpScript handshake() {
        client.send(Frames.SYN);
        server.send(Frames.SYN | Frames.ACK);
        client.send(Frames.ACK);
        return this;
    }

    public void close() {
        client.send(Frames.FIN | Frames.ACK);
        server.send(Frames.FIN | Frames.ACK);
        client.send(Frames.ACK);
    }

    public TcpScript pause(long waitMicros) {
        micros += waitMicros;
        return this;
    }

    /** One end of the connection. A test changes {@link #next} to repeat, skip or reorder data. */
    public final class Side {
        public int next;

        private final String address;
        private final int port;

        private Side(String address, int port, int initialSequence) {
            this.address = address;
            this.port = port;
            this.next = initialSequence;
        }

        public void send(int flags) {
            send(flags, new byte[0]);
        }

        public void send(String text) {
            send(text.getBytes(UTF_8));
        }

        public void send(byte[] data) {
            send(Frames.ACK, data);
        }

        public void send(int flags, byte[] data) {
            Side peer = port == client.port && address.equals(client.address) ? server : client;
            byte[] segment = Frames.tcp(port, peer.port, next, (flags & Frames.ACK) == 0 ? 0 : peer.next, flags, data);
            recording.ip(micros, Frames.ip(address, peer.address, 6, segment));
            next += data.length + Integer.bitCount(flags & (Frames.SYN | Frames.FIN));
            micros += 1000;
        }
    }
}
