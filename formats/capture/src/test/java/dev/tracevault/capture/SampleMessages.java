package dev.tracevault.capture;

import static dev.tracevault.testing.Frames.address;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.u16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.stream.Stream;

/** DNS and TLS messages for tests. */
final class SampleMessages {
    /** Chooses TLS 1.3, which on the wire claims to be 1.2. */
    static final byte[] SERVER_HELLO =
            record(handshake(2, join("0303", new byte[32], "00 1301 00", framed(join("002b 0002 0304")))));

    private SampleMessages() {}

    static byte[] query(int id, String name) {
        return join(u16(id), "0100 0001 0000 0000 0000", labels(name), "0001 0001");
    }

    /** Answers with the alias cdn.NAME and two addresses, all compressed. */
    static byte[] response(int id, String name) {
        return join(
                u16(id),
                "8180 0001 0003 0000 0000",
                labels(name),
                "0001 0001",
                "c00c 0005 0001 0000003c 0006 03 63646e c00c",
                "c00c 0001 0001 0000003c 0004",
                address("198.51.100.7"),
                "c00c 001c 0001 0000003c 0010",
                address("2001:db8::7"));
    }

    /** Puts two bytes of length in front. */
    static byte[] framed(byte[] bytes) {
        return join(u16(bytes.length), bytes);
    }

    static byte[] clientHello(String serverName) {
        return record(clientHelloMessage(serverName));
    }

    /** The ciphers, extensions and signature algorithms of Chrome 143, with GREASE among them. */
    static byte[] clientHelloMessage(String serverName) {
        byte[] extensions = join(
                "2a2a 0000 002d 0000 0033",
                framed(new byte[1200]),
                "0010",
                framed(framed(join("02 6832 08 687474702f312e31"))),
                "fe0d 0000 0017 0000 44cd 0000",
                "0000",
                framed(framed(join("00", framed(serverName.getBytes(UTF_8))))),
                "000b 0000 000a 0000 002b",
                framed(join("06 fafa 0304 0303")),
                "ff01 0000 0023 0000 0012 0000 0005 0000",
                "000d",
                framed(framed(join("0403 0804 0401 0503 0805 0501 0806 0601"))),
                "001b 0000");
        byte[] ciphers = join("1a1a 1301 1302 1303 c02b c02f c02c c030 cca9 cca8 c013 c014 009c 009d 002f 0035");
        return handshake(1, join("0303", new byte[32], "00", framed(ciphers), "0100", framed(extensions)));
    }

    static byte[] record(byte[] handshake) {
        return join("16 0301", framed(handshake));
    }

    private static byte[] handshake(int type, byte[] body) {
        return join(u16(type << 8), framed(body));
    }

    private static byte[] labels(String name) {
        return join(Stream.of((name + ".").split("\\.", -1))
                .map(label -> join(new byte[] {(byte) label.length()}, label.getBytes(UTF_8)))
                .toArray());
    }
}
