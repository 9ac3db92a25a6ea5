package dev.tracevault.collector.erasure.match;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.AddressText;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.IpAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A user's name, as a whole word in any case. So ann is in /home/ann, ANN@example.com and ann-laptop, but not in joanna.
 * Nor is it in ann-marie, if that is known to be another user.
 */
public final class UserIdentifier implements Identifier {
    /** Encrypted or compressed data spells a shorter name by chance every few megabytes, or more often. */
    private static final int MIN_TELLING_BYTES = 5;

    /** A run of this many ASCII bytes is text, and not chance. */
    private static final int TEXT_RUN_BYTES = 16;

    private static final Pattern JOINED_WORDS = Pattern.compile("[\\p{L}\\p{N}]++(?:[._-]++[\\p{L}\\p{N}]++)++");

    /** Another user's name, and where in it the sought name starts. */
    private static final class LongerName {
        final byte[] bytes;
        final int offset;

        LongerName(byte[] bytes, int offset) {
            this.bytes = bytes;
            this.offset = offset;
        }
    }

    private final String name;
    private final byte[][] spellings;
    private final byte[] utf16;
    private final boolean mayBePartOfAddress;
    private final SortedSet<String> otherUsers = new TreeSet<>();
    private final List<LongerName> longerNames = new ArrayList<>();

    /** Tells the name from the longer ones among {@code knownNames}, which are those that the vault's rows have. */
    public UserIdentifier(String name, Collection<String> knownNames) {
        this.name = name;
        String lower = name.toLowerCase(Locale.ROOT);
        int second = lower.offsetByCodePoints(0, 1);
        // The search ignores only ASCII's case, so other letters need spellings of their own.
        this.spellings = Stream.of(
                        name,
                        lower,
                        name.toUpperCase(Locale.ROOT),
                        lower.substring(0, second).toUpperCase(Locale.ROOT) + lower.substring(second),
                        name.replace(' ', '+'))
                .filter(spelling -> spelling.equals(name) || !differsOnlyInAsciiCase(spelling, name))
                .distinct()
                .map(spelling -> spelling.getBytes(UTF_8))
                .toArray(byte[][]::new);
        this.utf16 = name.getBytes(UTF_16LE);
        this.mayBePartOfAddress = name.length() <= 4 && name.chars().allMatch(HexFormat::isHexDigit);
        knownNames.forEach(this::learnLongerNames);
    }

    /** The known users whose names contain this one as a word. Their rows stay. */
    public List<String> otherUsers() {
        return List.copyOf(otherUsers);
    }

    @Override
    public boolean isQuotedIn(byte[] text, int from, int to) {
        return Escapes.inAnyLayer(text, from, to, (plain, start, end) -> next(plain, start, start, end) >= 0);
    }

    @Override
    public Presence presenceIn(byte[] bytes, int from, int to) {
        if (isQuotedAmid(bytes, from, to)) {
            return Presence.CERTAIN;
        }
        for (int at = from; (at = next(bytes, from, at, to)) >= 0; at++) {
            // DNS, Kerberos and LDAP put a name's length before it.
            if (name.length() == MIN_TELLING_BYTES - 1 || (at > from && bytes[at - 1] == name.length())) {
                return Presence.POSSIBLE;
            }
        }
        // Windows writes names in UTF-16, and NTLM puts nothing between one name and the next.
        for (int at = from; utf16.length >= MIN_TELLING_BYTES && at < to; at++) {
            if (Ascii.hasAt(bytes, at, to, utf16)) {
                return Presence.POSSIBLE;
            }
        }
        return Presence.ABSENT;
    }

    @Override
    public boolean isQuotedAmid(byte[] bytes, int from, int to) {
        return Escapes.inAnyLayer(bytes, from, to, (plain, start, end) -> {
            for (int at = start; (at = next(plain, start, at, end)) >= 0; at++) {
                if (name.length() >= MIN_TELLING_BYTES || isAmidText(plain, start, at, end)) {
                    return true;
                }
            }
            return false;
        });
    }

    @Override
    public boolean mayBeInRecords(byte[] bytes, int from, int to) {
        return presenceIn(bytes, from, to) != Presence.ABSENT;
    }

    @Override
    public boolean isAddress(boolean ipv6, long high, long low) {
        return false;
    }

    @Override
    public Stream<ColumnRole> unrelatedRoles() {
        return Stream.of(ColumnRole.SOURCE_ADDRESS, ColumnRole.DESTINATION_ADDRESS, ColumnRole.EXPORTER);
    }

    private void learnLongerNames(String known) {
        for (Matcher words = JOINED_WORDS.matcher(known); words.find(); ) {
            byte[] longer = words.group().getBytes(UTF_8);
            for (int at = 0; !words.group().equalsIgnoreCase(name) && at < longer.length; at++) {
                if (isWordAt(longer, 0, at, longer.length, spellings[0])) {
                    longerNames.add(new LongerName(longer, at));
                    otherUsers.add(words.group());
                }
            }
        }
    }

    /** Where the name next occurs, from {@code start} on; or -1. */
    private int next(byte[] text, int from, int start, int to) {
        for (int at = start; at < to; at++) {
            for (byte[] spelling : spellings) {
                if (Ascii.lower(text[at]) == Ascii.lower(spelling[0])
                        && isWordAt(text, from, at, to, spelling)
                        && !isInLongerName(text, from, at, to)
                        && !(mayBePartOfAddress && isInAddress(text, from, at, to))) {
                    return at;
                }
            }
        }
        return -1;
    }

    private boolean isInLongerName(byte[] text, int from, int at, int to) {
        for (LongerName longer : longerNames) {
            if (at - longer.offset >= from && isWordAt(text, from, at - longer.offset, to, longer.bytes)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isWordAt(byte[] text, int from, int at, int to, byte[] word) {
        if (!Ascii.hasAt(text, at, to, word)) {
            return false;
        }
        // A character takes at most four bytes.
        int end = at + word.length;
        String before = new String(text, Math.max(from, at - 4), Math.min(4, at - from), UTF_8);
        String after = new String(text, end, Math.min(4, to - end), UTF_8);
        return (before.isEmpty() || !Character.isLetterOrDigit(before.codePointBefore(before.length())))
                && (after.isEmpty() || !Character.isLetterOrDigit(after.codePointAt(0)));
    }

    /** Whether a name such as 0 or ed is only a part of an address. */
    private static boolean isInAddress(byte[] text, int from, int at, int to) {
        int start = at;
        int end = at;
        while (start > from && at - start < AddressText.MAX_LENGTH && isOfAddress(text[start - 1])) {
            start--;
        }
        while (end < to && end - at < AddressText.MAX_LENGTH && isOfAddress(text[end])) {
            end++;
        }
        return IpAddress.parse(new String(text, start, end - start, US_ASCII)).isPresent();
    }

    private static boolean isOfAddress(byte character) {
        return character == '.' || character == ':' || Ascii.hexValue(character) >= 0;
    }

    private static boolean isAmidText(byte[] bytes, int from, int at, int to) {
        int start = at;
        int end = at;
        while (start > from && end - start < TEXT_RUN_BYTES && bytes[start - 1] > 0) {
            start--;
        }
        while (end < to && end - start < TEXT_RUN_BYTES && bytes[end] > 0) {
            end++;
        }
        // A short payload or field that is all text counts too, even if NULs pad it.
        return end - start == TEXT_RUN_BYTES || (start == from && (end == to || bytes[end] == 0));
    }

    private static boolean differsOnlyInAsciiCase(String one, String other) {
        byte[] bytes = one.getBytes(UTF_8);
        byte[] otherBytes = other.getBytes(UTF_8);
        return bytes.length == otherBytes.length && Ascii.hasAt(bytes, 0, bytes.length, otherBytes);
    }
}
