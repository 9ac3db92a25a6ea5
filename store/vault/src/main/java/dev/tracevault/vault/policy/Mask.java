package dev.tracevault.vault.policy;

import java.util.Locale;

/** What a reader without a column's key sees. ORC's other built-in masks give addresses away. */
public enum Mask {
    NULLIFY,
    PSEUDONYM;

    static Mask named(String word) {
        return valueOf(word.toUpperCase(Locale.ROOT));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
