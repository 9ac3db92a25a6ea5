package dev.tracevault.vault;

import dev.tracevault.vault.log.ChangedRange;
import java.util.List;

/**
 * Keeps results that were computed from rows, such as totals and findings, true to those rows. A commit that expires or
 * corrects rows finds every derivation with {@link java.util.ServiceLoader}, so that no writer can leave one out.
 */
public interface Derivation {
    /** Makes the transaction also rebuild the results for these ranges, from its {@linkplain Transaction#staged rows}. */
    void follow(Vault vault, Transaction transaction, List<ChangedRange> changes);
}
