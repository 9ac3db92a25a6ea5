package dev.tracevault.collector.erasure.match;

import static java.nio.charset.StandardCharsets.US_ASCII;

/** Finds a subnet's addresses in any of IPv6's spellings (RFC 4291, section 2.2), without allocating. */
final class Ipv6Quotes {
    private static final int GROUPS = 8;
    private static final int GROUP_DIGITS = 4;
    private static final byte[] REVERSE_ZONE = "ip6".getBytes(US_ASCII);

    /** A reverse lookup's name starts with 32 digits, each followed by a dot (RFC 3596, section 2.5). */
    private static final int REVERSE_NAME_BYTES = 64;

    private final AddressBlock block;

    Ipv6Quotes(AddressBlock block) {
        this.block = block;
    }

    boolean anyIn(byte[] text, int from, int to) {
        for (int at = from; at < to; at++) {
            if (text[at] == ':') {
                if (isAroundColon(text, from, at, to)) {
                    return true;
                }
                while (at + 1 < to && (text[at + 1] == ':' || Ascii.hexValue(text[at + 1]) >= 0)) {
                    at++;
                }
            } else if (at - from >= REVERSE_NAME_BYTES
                    && Ascii.hasAt(text, at, to, REVERSE_ZONE)
                    && isReverseNameAt(text, at - REVERSE_NAME_BYTES)) {
                return true;
            }
        }
        return false;
    }

    /** Tests a run of digits and colons, given its first colon. That colon may only end a label, as in src:2001:db8::1. */
    private boolean isAroundColon(byte[] text, int from, int colon, int to) {
        int start = colon;
        while (start > from && Ascii.hexValue(text[start - 1]) >= 0) {
            start--;
        }
        boolean mayEndLabel =
                start == colon || colon - start > GROUP_DIGITS || (start > from && Ascii.isLetter(text[start - 1]));
        return startsAt(text, start, to) || (mayEndLabel && startsAt(text, colon + 1, to));
    }

    /** Reads the longest address that starts here, so that a port or a colon may follow it. */
    private boolean startsAt(byte[] text, int from, int to) {
        // The groups before "::" are already in their place. The others are shifted in from the right.
        long headHigh = 0;
        long headLow = 0;
        long high = 0;
        long low = 0;
        int groups = 0;
        boolean hasGap = false;
        int at = from;
        while (groups < GROUPS) {
            if (!hasGap && at + 1 < to && text[at] == ':' && text[at + 1] == ':') {
                headHigh = high;
                headLow = low;
                for (int missing = groups; missing < GROUPS; missing++) {
                    headHigh = headHigh << 16 | headLow >>> 48;
                    headLow <<= 16;
                }
                high = 0;
                low = 0;
                hasGap = true;
                at += 2;
            } else if (groups > 0 && (at == to || text[at++] != ':')) {
                break;
            }
            long quad = groups <= GROUPS - 2 ? dottedQuadAt(text, at, to) : -1;
            if (quad >= 0) {
                high = high << 32 | low >>> 32;
                low = low << 32 | quad;
                groups += 2;
                break;
            }
            int start = at;
            int group = 0;
            for (; at < to && at - start <= GROUP_DIGITS && Ascii.hexValue(text[at]) >= 0; at++) {
                group = group << 4 | Ascii.hexValue(text[at]);
            }
            if (at == start || at - start > GROUP_DIGITS) {
                break;
            }
            // The digits may only begin a word, as in 2001:db8::1:error.
            if (hasGap && at < to && Ascii.isLetter(text[at]) && block.containsIpv6(headHigh | high, headLow | low)) {
                return true;
            }
            high = high << 16 | low >>> 48;
            low = low << 16 | group;
            groups++;
        }
        return (hasGap || groups == GROUPS) && block.containsIpv6(headHigh | high, headLow | low);
    }

    private boolean isReverseNameAt(byte[] text, int from) {
        long high = 0;
        long low = 0;
        for (int at = from + REVERSE_NAME_BYTES - 2; at >= from; at -= 2) {
            int digit = Ascii.hexValue(text[at]);
            if (digit < 0 || !Ascii.endsLabel(text[at + 1])) {
                return false;
            }
            high = high << 4 | low >>> 60;
            low = low << 4 | digit;
        }
        return block.containsIpv6(high, low);
    }

    /** Returns -1 if none starts here. */
    private static long dottedQuadAt(byte[] text, int from, int to) {
        int end = from;
        for (int dots = 0; end < to && (Ascii.isDigit(text[end]) || (text[end] == '.' && ++dots <= 3)); ) {
            end++;
        }
        return Ipv4Quotes.parseWhole(text, from, end);
    }
}
