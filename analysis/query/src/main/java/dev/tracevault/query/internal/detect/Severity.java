package dev.tracevault.query.internal.detect;

import java.util.Locale;
import java.util.stream.Stream;

/** How serious a finding is, in increasing order. */
public enum Severity {
    LOW,
    MEDIUM,
    HIGH,
    CRITICAL;

    public static Severity named(String word) {
        return Stream.of(values())
                .filter(severity -> severity.name().equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("a severity is low, medium, high or critical"));
    }

    public boolean isAtLeast(Severity other) {
        return compareTo(other) >= 0;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
