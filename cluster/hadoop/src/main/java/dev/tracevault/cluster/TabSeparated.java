package dev.tracevault.cluster;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats records for Hadoop's text output. */
final class TabSeparated {
    private TabSeparated() {}

    /** A null or a negative number is an empty cell. */
    static String join(@Nullable Object... values) {
        return Stream.of(values)
                .map(value -> value == null || (value instanceof Number number && number.longValue() < 0)
                        ? ""
                        : value.toString())
                .collect(Collectors.joining("\t"));
    }
}
