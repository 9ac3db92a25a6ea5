package dev.tracevault.vault.policy;

/** Which encrypted columns a reader sees as masks. */
public enum Masking {
    /** No column is masked, and a missing key is an error. */
    NONE,
    /** A column is masked if its key is withheld from the reader. */
    MISSING_KEYS,
    /** Every encrypted column is masked, whatever keys the reader has. */
    ALL
}
