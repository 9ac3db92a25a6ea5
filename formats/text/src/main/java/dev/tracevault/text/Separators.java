package dev.tracevault.text;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Tells what separates the cells of delimited text. */
public final class Separators {
    /** The earlier candidate wins a tie. Commas come last, since they also turn up inside cells. */
    private static final List<Character> CANDIDATES = List.of('\t', ';', '|', ',');

    /** Excel declares a separator in a first line such as {@code sep=;}. */
    private static final Pattern DECLARED = Pattern.compile("(?i)\"?sep=([^\"\r\n])\"?\\R");

    /** A list of single values is split by ASCII's unit separator, which no list holds. */
    public static final char NONE = '\037';

    private Separators() {}

    /** The separator that splits the most of the first rows, and splits them most alike. */
    public static char of(String text) throws IOException {
        Matcher declared = DECLARED.matcher(text);
        if (declared.lookingAt()) {
            return declared.group(1).charAt(0);
        }
        char best = NONE;
        long bestScore = 0;
        for (char candidate : CANDIDATES) {
            long score = score(CsvRecords.sample(text, candidate));
            if (score > bestScore) {
                best = candidate;
                bestScore = score;
            }
        }
        return best;
    }

    /** A comment that starts with a semicolon has an empty first cell when it is split by semicolons. */
    private static boolean isComment(TextRecord row) {
        String first = row.cells().get(0);
        return first.startsWith("#")
                || (first.isEmpty() && row.width() == 2 && row.cells().size() == 2);
    }

    private static long score(List<TextRecord> sample) {
        List<Integer> sizes = sample.stream()
                .filter(row -> !isComment(row))
                .map(row -> row.cells().size())
                .toList();
        List<Integer> split = sizes.stream().filter(size -> size > 1).toList();
        // A list of single values is still a list if a few of them hold a comma, unless its header is split too.
        if (split.isEmpty() || (2 * split.size() < sizes.size() && sizes.get(0) == 1)) {
            return 0;
        }
        return split.size()
                + Collections.max(split.stream()
                        .collect(Collectors.groupingBy(size -> size, Collectors.counting()))
                        .values());
    }
}
