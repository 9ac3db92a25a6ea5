package dev.tracevault.vault.policy;

import java.util.Locale;

/** What a reader without a column's key sees. ORC's other masks are not offered, because they reveal addresses. */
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
