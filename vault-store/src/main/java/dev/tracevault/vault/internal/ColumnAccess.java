package dev.tracevault.vault.internal;

import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.model.internal.Column;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Decides whether a user may read columns: with their keys or, if the user agrees to that, as masks. Thread-safe. */
final class ColumnAccess {
    private final ColumnPolicy policy;
    private final VaultKeys keys;
    private final boolean masksAllowed;
    private final Consumer<String> notices;
    private final Set<String> announced = ConcurrentHashMap.newKeySet();

    ColumnAccess(ColumnPolicy policy, VaultKeys keys, boolean masksAllowed, Consumer<String> notices) {
        this.policy = policy;
        this.keys = keys;
        this.masksAllowed = masksAllowed;
        this.notices = notices;
    }

    /** Returns the columns that will not be masked. The user is told of each other one, once. */
    List<Column> require(String table, Collection<Column> columns) {
        return columns.stream().filter(column -> isReal(table, column)).toList();
    }

    boolean isMasked(String table, Column column) {
        return masksAllowed
                && policy.keyName(table, column).filter(keys::isWithheld).isPresent();
    }

    private boolean isReal(String table, Column column) {
        Optional<String> key = policy.keyName(table, column);
        if (!isMasked(table, column)) {
            key.ifPresent(keys::newest);
            return true;
        }
        String name = table + "." + column.name();
        if (announced.add(name)) {
            notices.accept("Masked: " + name + " shows "
                    + (policy.mask(table, column) == Mask.PSEUDONYM ? "pseudonyms" : "NULL") + ", as you lack the key '"
                    + key.orElseThrow() + "'.");
        }
        return false;
    }
}
