package dev.tracevault.keys.internal.mask;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Remembers the pseudonyms of recent values, as UTF-8, since a column repeats few values. Not thread-safe. */
public final class RecentPseudonyms {
    /** A long value is rare, and remembering many would take more memory than it saves time. */
    private static final int MAX_CHARACTERS = 64;

    private final int capacity;
    private final UnaryOperator<String> pseudonymOf;
    private final Map<String, byte[]> remembered = new HashMap<>();

    public RecentPseudonyms(int capacity, UnaryOperator<String> pseudonymOf) {
        this.capacity = capacity;
        this.pseudonymOf = pseudonymOf;
    }

    /** The caller must not change the result. */
    public byte[] of(String value) {
        if (value.length() > MAX_CHARACTERS) {
            return make(value);
        }
        if (remembered.size() == capacity) {
            remembered.clear();
        }
        return remembered.computeIfAbsent(value, this::make);
    }

    private byte[] make(String value) {
        return pseudonymOf.apply(value).getBytes(UTF_8);
    }
}
