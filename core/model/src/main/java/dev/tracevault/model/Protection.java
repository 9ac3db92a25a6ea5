package dev.tracevault.model;

import java.util.Locale;

/** Which of the vault's column keys encrypts a column. */
public enum Protection {
    NONE,
    ADDRESSES,
    IDENTITIES,
    CONTENT,
    RAW;

    /** The key's name, as users see it. */
    public String keyName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
