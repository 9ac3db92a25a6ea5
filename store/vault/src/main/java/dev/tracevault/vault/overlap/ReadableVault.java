package dev.tracevault.vault.overlap;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.vault.scan.Stripes;

/** A vault's stripes, and which of their columns this user can read. */
public interface ReadableVault extends Stripes {
    /** Whether this user would be shown the column's mask. */
    boolean isMasked(Table table, Column column);

    /** Whether this user is not meant to have the column's key. */
    boolean isWithheld(Table table, Column column);
}
