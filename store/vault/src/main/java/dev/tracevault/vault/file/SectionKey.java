package dev.tracevault.vault.file;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.Column;
import dev.tracevault.model.Protection;
import dev.tracevault.model.Table;
import dev.tracevault.vault.policy.ColumnPolicy;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Says how to derive the key of one section of an {@link Appendix}. That takes every key of the columns that the
 * section was computed from.
 */
public final class SectionKey implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int SALT_BYTES = 16;

    private final TreeMap<String, Integer> versions;
    private final String salt;

    /** It is kept for the section's other pages, and never sent to another process. */
    private transient volatile @Nullable SecretKey derived;

    private SectionKey(Map<String, Integer> versions, String salt) {
        this.versions = new TreeMap<>(versions);
        this.salt = salt;
    }

    /** The version of each vault key, by its name. */
    public SortedMap<String, Integer> versions() {
        return versions;
    }

    /** Random hex digits, which give each section a key of its own. */
    String salt() {
        return salt;
    }

    /** A key for a new section. One whose columns are all in clear is still encrypted, as addresses are by default. */
    public static SectionKey generate(VaultKeys keys, ColumnPolicy policy, Table table, Collection<Column> columns) {
        TreeMap<String, Integer> versions = new TreeMap<>();
        List<String> names = columns.stream()
                .flatMap(column -> policy.keyName(table.name(), column).stream())
                .toList();
        for (String name : names.isEmpty() ? List.of(Protection.ADDRESSES.keyName()) : names) {
            versions.put(name, keys.wrapped(name).versions().size());
        }
        return new SectionKey(versions, HexFormat.of().formatHex(SecretKey.randomBytes(SALT_BYTES)));
    }

    static SectionKey fromJson(JsonObject json) {
        JsonObject keys = json.object("keys");
        TreeMap<String, Integer> versions = new TreeMap<>();
        keys.fieldNames().forEach(name -> versions.put(name, keys.smallNumber(name)));
        return new SectionKey(versions, json.text("salt"));
    }

    boolean isWithheld(VaultKeys keys) {
        return versions.keySet().stream().anyMatch(keys::isWithheld);
    }

    SecretKey derive(VaultKeys keys) {
        SecretKey key = derived;
        if (key == null) {
            ByteBuffer secret = ByteBuffer.allocate(versions.size() * SecretKey.KEY_BYTES);
            versions.forEach(
                    (name, version) -> secret.put(keys.key(name, version).exposeBytes()));
            key = SecretKey.derive(secret.array(), "tracevault appendix " + salt);
            derived = key;
        }
        return key;
    }
}
