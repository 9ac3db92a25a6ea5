package dev.tracevault.vault.log;

/** What tells other writers to leave the files of one id in {@code _staging/} alone. */
interface StagingClaim extends AutoCloseable {
    String id();

    /** Fails if another writer has taken the files over. */
    void requireHeld();

    /** Removes the claim's own files, once nothing else is left to settle. */
    void remove();

    @Override
    void close();
}
