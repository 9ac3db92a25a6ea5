package dev.tracevault.query.internal.derived;

import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.StaleSnapshotException;

/** Runs a user's query or rule for a commit that it must not stand in the way of, such as an erasure. */
final class Recomputation {
    private Recomputation() {}

    /** Returns whether the work succeeded. Its failure is told as {@code warning}, since the cause may quote a value. */
    static boolean attempt(Vault vault, Runnable work, String warning) {
        try {
            work.run();
            return true;
        } catch (KeyUnavailableException | StaleSnapshotException e) {
            throw e;
        } catch (TracevaultException e) {
            vault.tell("Warning: " + warning);
            return false;
        }
    }
}
