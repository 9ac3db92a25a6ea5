package dev.tracevault.logs.windows;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An event, whichever program exported it.
 *
 * @param isLocalTime whether a time without an offset is the machine's local time, and not UTC
 * @param data gives the values of {@code EventData} by name
 */
record WindowsEvent(
        @Nullable String id,
        @Nullable String provider,
        @Nullable String time,
        boolean isLocalTime,
        @Nullable String computer,
        @Nullable String recordId,
        Function<String, @Nullable String> data) {

    /** Null where Windows writes a hyphen or nothing. */
    @Nullable
    String value(String name) {
        String value = data.apply(name);
        return value == null || value.isBlank() || value.equals("-") ? null : value;
    }
}
