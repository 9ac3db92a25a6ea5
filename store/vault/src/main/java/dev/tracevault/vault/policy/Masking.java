package dev.tracevault.vault.policy;

/** Which encrypted columns a reader is shown the masks of. */
public enum Masking {
    /** A missing key is an error. */
    NONE,
    /** Those whose keys are withheld from the reader. */
    MISSING_KEYS,
    /** All of them, whatever keys the reader has. */
    ALL
}
