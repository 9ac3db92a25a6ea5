package dev.tracevault.vault.log;

/** A lock or lease that tells other writers to leave one writer's files in {@code _staging/} alone. */
interface StagingClaim extends AutoCloseable {
    String id();

    /** Fails if another writer has taken the files over. */
    void requireHeld();

    /** Removes the lock or lease files. Call it once all of the writer's other files have been settled. */
    void remove();

    @Override
    void close();
}
