package dev.tracevault.logs.records;

import dev.tracevault.logs.format.Meaning;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A record of a kind that no table takes. */
public record NotStored(String cause) implements Meaning.Note {
    private static final Pattern KIND = Pattern.compile("[a-z][a-z0-9_]{0,23}|[0-9]{1,5}");

    /** The kind comes from the input and is stored in clear, so it is named only if it is a short word or a number. */
    public static NotStored of(String product, @Nullable String kind) {
        return new NotStored(
                kind != null && KIND.matcher(kind).matches()
                        ? product + " " + kind + " record, which is not stored"
                        : product + " record of a kind that is not stored");
    }

    @Override
    public boolean isLoss() {
        return false;
    }
}
