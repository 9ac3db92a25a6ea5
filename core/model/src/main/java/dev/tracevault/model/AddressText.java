package dev.tracevault.model;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.IntStream;

/** Writes addresses as canonical text: dotted quads, and RFC 5952 for IPv6. */
public final class AddressText {
    /** The length of the longest address: eight groups of four digits, and seven colons. */
    public static final int MAX_LENGTH = 39;

    private static final int MAX_IPV4_LENGTH = 15;
    private static final int GROUPS = 8;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    /** For each value of an octet, its decimal digits and a dot, packed into an int from the lowest byte up. */
    private static final int[] OCTET_TEXTS =
            IntStream.range(0, 256).map(AddressText::octetText).toArray();

    private AddressText() {}

    public static String format(boolean ipv6, long high, long low) {
        byte[] text = new byte[MAX_LENGTH];
        return new String(text, 0, write(ipv6, high, low, text, 0), US_ASCII);
    }

    /** Overwrites at most {@link #MAX_LENGTH} bytes from {@code at}, and returns the position after the text. */
    public static int write(boolean ipv6, long high, long low, byte[] out, int at) {
        return ipv6 ? writeIpv6(high, low, out, at) : writeIpv4((int) low, out, at);
    }

    /** Reads a dotted quad as {@link #write} writes it, without allocating. Returns -1 for any other text. */
    public static long readIpv4(byte[] text, int start, int length) {
        if (length > MAX_IPV4_LENGTH) {
            return -1;
        }
        long address = 0;
        int octet = -1;
        int dots = 0;
        for (int at = start; at < start + length; at++) {
            int digit = text[at] - '0';
            if (digit >= 0 && digit <= 9 && octet != 0) {
                octet = Math.max(octet, 0) * 10 + digit;
            } else if (text[at] == '.' && octet >= 0) {
                address = address << 8 | octet;
                octet = -1;
                dots++;
            } else {
                return -1;
            }
            if (octet > 255) {
                return -1;
            }
        }
        return dots == 3 && octet >= 0 ? address << 8 | octet : -1;
    }

    /** Writes each octet as one four-byte store. A branch on the number of digits would be mispredicted too often. */
    private static int writeIpv4(int address, byte[] out, int at) {
        for (int shift = 24; shift >= 0; shift -= 8) {
            int text = OCTET_TEXTS[(address >>> shift) & 0xFF];
            INTS.set(out, at, text);
            at += Integer.BYTES - Integer.numberOfLeadingZeros(text) / Byte.SIZE;
        }
        return at - 1;
    }

    private static int octetText(int octet) {
        return ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((octet + ".").getBytes(US_ASCII))
                .getInt(0);
    }

    private static int writeIpv6(long high, long low, byte[] out, int at) {
        // The first of the longest runs of zero groups becomes "::", unless it is a single group (section 4.2).
        int gapStart = -1;
        int gapLength = 1;
        for (int index = 0, run = 0; index < GROUPS; index++) {
            run = group(high, low, index) == 0 ? run + 1 : 0;
            if (run > gapLength) {
                gapStart = index - run + 1;
                gapLength = run;
            }
        }
        boolean ipv4Mapped = high == 0 && low >>> 32 == 0xFFFF;
        for (int index = 0; index < GROUPS; index++) {
            if (index == gapStart) {
                out[at++] = ':';
                out[at++] = ':';
                index += gapLength - 1;
                continue;
            }
            if (index > 0 && out[at - 1] != ':') {
                out[at++] = ':';
            }
            if (ipv4Mapped && index == 6) {
                return writeIpv4((int) low, out, at);
            }
            at = writeGroup(group(high, low, index), out, at);
        }
        return at;
    }

    private static int group(long high, long low, int index) {
        return (int) ((index < 4 ? high : low) >>> (48 - 16 * (index % 4))) & 0xFFFF;
    }

    private static int writeGroup(int group, byte[] out, int at) {
        for (int shift = 12; shift >= 0; shift -= 4) {
            if (shift == 0 || group >>> shift != 0) {
                out[at++] = (byte) Character.forDigit((group >>> shift) & 0xF, 16);
            }
        }
        return at;
    }
}
