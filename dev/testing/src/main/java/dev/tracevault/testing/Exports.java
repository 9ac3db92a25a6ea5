package dev.tracevault.testing;

import static dev.tracevault.testing.Frames.address;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.u16;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * Builds NetFlow, IPFIX and sFlow datagrams. Their parts are byte arrays or hexadecimal strings, as for {@link
 * Frames#join}.
 */
public final class Exports {
    /** The time in every header. */
    public static final int SECONDS = (int) (Recording.START_MICROS / 1_000_000);

    private Exports() {}

    public static byte[] i64(long value) {
        return ByteBuffer.allocate(8).putLong(value).array();
    }

    public static byte[] v5(int uptimeMillis, int sampling, byte[]... records) {
        return join(
                "0005", u16(records.length), i32(uptimeMillis), i32(SECONDS), new byte[10], u16(sampling), join((Object
                                [])
                        records));
    }

    /** A NetFlow v5 datagram with one record, which was exported just now. */
    public static byte[] currentV5(int sequence) {
        return ByteBuffer.wrap(v5(5000, 0, v5Record("192.0.2.1", 100, 1000, 2000)))
                .putInt(8, (int) Instant.now().getEpochSecond())
                .putInt(16, sequence)
                .array();
    }

    /** Two TCP packets from port 40000 to 198.51.100.1:443, by way of 192.0.2.254 and interfaces 3 and 4, from AS 64496 to 64497. */
    public static byte[] v5Record(String src, int bytes, int firstMillis, int lastMillis) {
        return join(
                address(src),
                "c6336401 c00002fe 0003 0004",
                i32(2),
                i32(bytes),
                i32(firstMillis),
                i32(lastMillis),
                "9c40 01bb 00 1b 06 00 fbf0 fbf1 1818 0000");
    }

    public static byte[] v9(int sourceId, int uptimeMillis, Object... sets) {
        return join("0009", u16(sets.length), i32(uptimeMillis), i32(SECONDS), i32(0), i32(sourceId), join(sets));
    }

    public static byte[] ipfix(int domain, Object... sets) {
        byte[] body = join(sets);
        return join("000a", u16(16 + body.length), i32(SECONDS), i32(0), i32(domain), body);
    }

    /** A copy of a NetFlow v9 or IPFIX export, sent this many seconds after {@link #SECONDS}. */
    public static byte[] later(int seconds, byte[] export) {
        return ByteBuffer.wrap(export.clone())
                .putInt(export[1] == 9 ? 8 : 4, SECONDS + seconds)
                .array();
    }

    public static byte[] set(int id, Object... parts) {
        byte[] body = join(parts);
        return join(u16(id), u16(4 + body.length), body);
    }

    /** A template record, of fields such as {@code "8:4 29305/1:8"}: enterprise, element and length. */
    public static byte[] template(int id, String fields) {
        return join(u16(id), u16(fields.split(" ", -1).length), fields(fields));
    }

    /** An IPFIX options template record, whose first field is its scope. */
    public static byte[] optionsTemplate(int id, String fields) {
        return join(u16(id), u16(fields.split(" ", -1).length), u16(1), fields(fields));
    }

    public static byte[] v9OptionsTemplate(int id, String scopes, String fields) {
        return join(u16(id), u16(fields(scopes).length), u16(fields(fields).length), fields(scopes), fields(fields));
    }

    public static byte[] sflow(String agent, byte[]... samples) {
        return join(
                i32(5),
                i32(agent.contains(":") ? 2 : 1),
                address(agent),
                new byte[12],
                i32(samples.length),
                join((Object[]) samples));
    }

    /** A sample in the compact form, from interface 3 to 4. */
    public static byte[] flowSample(int rate, byte[]... records) {
        return tagged(
                1, new byte[8], i32(rate), new byte[8], i32(3), i32(4), i32(records.length), join((Object[]) records));
    }

    /** The first 64 bytes of an Ethernet frame, whose length includes a checksum that was stripped. */
    public static byte[] sampledHeader(byte[] frame) {
        int length = Math.min(64, frame.length);
        return tagged(
                1,
                i32(1),
                i32(frame.length + 4),
                i32(4),
                i32(length),
                Arrays.copyOf(frame, length),
                new byte[-length & 3]);
    }

    /** An sFlow sample or record. */
    public static byte[] tagged(int format, Object... parts) {
        byte[] body = join(parts);
        return join(i32(format), i32(body.length), body);
    }

    private static byte[] fields(String fields) {
        return join(Stream.of(fields.split(" ", -1)).map(Exports::field).toArray());
    }

    private static byte[] field(String text) {
        int[] numbers =
                Stream.of(text.split("[/:]", -1)).mapToInt(Integer::parseInt).toArray();
        return numbers.length == 2
                ? join(u16(numbers[0]), u16(numbers[1]))
                : join(u16(0x8000 | numbers[1]), u16(numbers[2]), i32(numbers[0]));
    }
}
