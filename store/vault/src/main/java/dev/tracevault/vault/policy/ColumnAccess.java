package dev.tracevault.vault.policy;

import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.model.Column;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Decides whether a user may read columns: with their keys or, if the user asked for that, as masks. Thread-safe. */
public final class ColumnAccess {
    private final Supplier<ColumnPolicy> policy;
    private final VaultKeys keys;
    private final Masking masking;
    private final Consumer<String> notices;
    private final Set<String> announced = ConcurrentHashMap.newKeySet();

    public ColumnAccess(Supplier<ColumnPolicy> policy, VaultKeys keys, Masking masking, Consumer<String> notices) {
        this.policy = policy;
        this.keys = keys;
        this.masking = masking;
        this.notices = notices;
    }

    /**
     * Returns the columns that will not be masked, and fails if one of their keys is missing. The user is told once of
     * each masked column.
     */
    public List<Column> require(String table, Collection<Column> columns) {
        return columns.stream().filter(column -> isReal(table, column)).toList();
    }

    public boolean isMasked(String table, Column column) {
        return masking != Masking.NONE
                && policy.get().keyName(table, column).filter(keys::isWithheld).isPresent();
    }

    public boolean hasShownMasks() {
        return !announced.isEmpty();
    }

    public boolean hasPseudonyms(String table, Column column) {
        return policy.get().mask(table, column) == Mask.PSEUDONYM;
    }

    private boolean isReal(String table, Column column) {
        Optional<String> key = policy.get().keyName(table, column);
        if (key.isEmpty() || !isMasked(table, column)) {
            key.ifPresent(keys::newest);
            return true;
        }
        String name = table + "." + column.name();
        if (announced.add(name)) {
            notices.accept("Masked: " + name + " shows " + (hasPseudonyms(table, column) ? "pseudonyms" : "NULL")
                    + (masking == Masking.ALL ? "." : ", as you lack the key '" + key.get() + "'."));
        }
        return false;
    }
}
