package dev.tracevault.collector.erasure.match;

import static java.nio.charset.StandardCharsets.US_ASCII;

/** Finds a subnet's IPv4 addresses in text, without allocating. Only a digit beside an address makes it another. */
final class Ipv4Quotes {
    private static final byte[] REVERSE_ZONE = "in-addr".getBytes(US_ASCII);

    /** Dates and version numbers would pass for the looser spellings of a larger subnet's addresses. */
    private static final int MIN_LOOSE_PREFIX_BITS = 24;

    private final AddressBlock block;

    /** Whether to find ip-10-0-0-1, 1.0.0.10.example.net, and an address at the end of a longer row of numbers. */
    private final boolean findsLooseSpellings;

    Ipv4Quotes(AddressBlock block) {
        this.block = block;
        this.findsLooseSpellings = block.prefixBits() >= MIN_LOOSE_PREFIX_BITS;
    }

    /** Returns -1 unless the text is a dotted quad and nothing else. */
    static long parseWhole(byte[] text, int from, int to) {
        long address = 0;
        int dots = 0;
        int octet = -1;
        for (int at = from; at < to; at++) {
            if (Ascii.isDigit(text[at]) && octet <= 255) {
                octet = 10 * Math.max(octet, 0) + text[at] - '0';
            } else if (text[at] == '.' && octet >= 0 && octet <= 255) {
                address = address << 8 | octet;
                octet = -1;
                dots++;
            } else {
                return -1;
            }
        }
        return dots == 3 && octet >= 0 && octet <= 255 ? address << 8 | octet : -1;
    }

    boolean anyIn(byte[] text, int from, int to) {
        int lastFour = 0;
        int octets = 0;
        boolean isDashed = false;
        int at = from;
        while (at < to) {
            if (!Ascii.isDigit(text[at])) {
                octets = 0;
                at++;
                continue;
            }
            int start = at;
            int octet = 0;
            for (; at < to && Ascii.isDigit(text[at]); at++) {
                octet = Math.min(256, 10 * octet + text[at] - '0');
            }
            octets = octet > 255 || at - start > 3 ? 0 : octets + 1;
            lastFour = lastFour << 8 | (octet & 0xFF);
            if (octets >= 4 && isSought(lastFour, octets, text, at, to)) {
                return true;
            }
            boolean dashFollows = at < to && findsLooseSpellings && (text[at] == '-' || text[at] == '_');
            if (dashFollows || (at < to && Ascii.endsLabel(text[at]))) {
                // The numbers of one address all have the same separator, so this one may start another address.
                octets = dashFollows == isDashed ? octets : Math.min(octets, 1);
                isDashed = dashFollows;
                at++;
            } else {
                octets = 0;
            }
        }
        return false;
    }

    /** Tests the last four of a row of numbers, which ends so far at {@code end}. */
    private boolean isSought(int lastFour, int octets, byte[] text, int end, int to) {
        boolean nameFollows = end + 1 < to && Ascii.endsLabel(text[end]) && Ascii.isLetter(text[end + 1]);
        if (nameFollows && Ascii.hasAt(text, end + 1, to, REVERSE_ZONE)) {
            return block.containsIpv4(Integer.reverseBytes(lastFour));
        }
        return ((octets == 4 || findsLooseSpellings) && block.containsIpv4(lastFour))
                || (nameFollows && findsLooseSpellings && block.containsIpv4(Integer.reverseBytes(lastFour)));
    }
}
