package dev.tracevault.vault.summary;

import java.io.Serializable;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A query's promise that it groups by one column, and keeps only the groups with the greatest sums of one counter. A scan
 * may then leave out the groups that cannot be among them.
 */
public record Ranking(int count, String column, String counter) implements Serializable {
    private static final Pattern TEXT = Pattern.compile("([1-9]\\d{0,5}) (\\w+) by (bytes|packets|flows)");

    /** Reads text such as {@code 10 src_ip by bytes}. The result is empty for any other, as for several columns. */
    public static Optional<Ranking> parse(String text) {
        return Optional.of(TEXT.matcher(text))
                .filter(Matcher::matches)
                .map(parts -> new Ranking(Integer.parseInt(parts.group(1)), parts.group(2), parts.group(3)));
    }

    @Override
    public String toString() {
        return count + " " + column + " by " + counter;
    }

    /** The smallest sum among the leading entries, which no group below it can displace. */
    long threshold(Sums sums) {
        return sums.nthLargest(counterPlace(), count);
    }

    long sumOf(Sums sums, int entry) {
        return sums.counter(entry, counterPlace());
    }

    int counterPlace() {
        return switch (counter) {
            case "bytes" -> Sums.BYTES;
            case "packets" -> Sums.PACKETS;
            default -> Sums.FLOWS;
        };
    }
}
