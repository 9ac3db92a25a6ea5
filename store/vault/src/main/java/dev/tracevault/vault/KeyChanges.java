package dev.tracevault.vault;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.keys.internal.KeyNames;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.SigningKey;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.keys.internal.WrappedKey;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.Digests;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.log.Change;
import dev.tracevault.vault.log.CommitLog;
import dev.tracevault.vault.log.Manifest;
import dev.tracevault.vault.log.ManifestDrafts;
import dev.tracevault.vault.log.MasterKeyChoice;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.log.Staging;
import dev.tracevault.vault.policy.ColumnPolicy;
import dev.tracevault.vault.policy.PolicyHistory;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Rotates and rewraps a vault's keys, and changes which columns they encrypt. Each change is one commit, and rewrites no data. */
public final class KeyChanges {
    private record Settings(PolicyHistory policies, List<WrappedKey> keys) {}

    private final Layout layout;
    private final CommitLog log;
    private final VaultKeys keys;
    private final Keystore keystore;

    KeyChanges(Layout layout, CommitLog log, VaultKeys keys, Keystore keystore) {
        this.layout = layout;
        this.log = log;
        this.keys = keys;
        this.keystore = keystore;
    }

    /** Gives these column keys, or all if none is named, a new version for new files. Returns the keys that changed. */
    public List<WrappedKey> rotate(List<String> names) {
        for (String name : names) {
            if (KeyNames.SPECIAL.contains(keys.wrapped(name).name())) {
                throw new TracevaultException("the key '" + name + "' is never rotated, as "
                        + (name.equals(KeyNames.SIGNING)
                                ? "readers have pinned it"
                                : "old and new pseudonyms would no longer join"));
            }
        }
        return commit(key -> (names.isEmpty() ? !KeyNames.SPECIAL.contains(key.name()) : names.contains(key.name()))
                ? keys.rotated(key, keystore)
                : key);
    }

    /** Wraps keys under the chosen master keys. Returns the keys that changed. */
    public List<WrappedKey> rewrap(MasterKeyChoice masterKeys) {
        masterKeys.check(keys.names(), keystore);
        return commit(key -> masterKeys
                .uriFor(key.name())
                .map(uri -> keys.rewrapped(key, uri, keystore))
                .orElse(key));
    }

    /**
     * Changes the column policy for new files. Returns the keys that the new policy adds, which are wrapped under
     * {@code masterKeys}.
     */
    public List<WrappedKey> changePolicy(UnaryOperator<ColumnPolicy> change, MasterKeyChoice masterKeys) {
        // Fail now if a key is missing, because the old files cannot be rewritten without it.
        keys.names().forEach(keys::newest);
        return commitSettings(old -> {
            ColumnPolicy policy = change.apply(old.policy());
            List<String> added = policy.keyNames().stream()
                    .filter(name -> !keys.names().contains(name))
                    .toList();
            for (String name : masterKeys.byKeyName().keySet()) {
                if (!added.contains(name)) {
                    throw new TracevaultException("'" + name
                            + "' is not a key that this adds; 'keys rewrap' moves a key to another master key");
                }
            }
            Stream<WrappedKey> fresh = added.stream()
                    .map(name -> WrappedKey.wrap(
                            keys.vaultId(),
                            name,
                            List.of(SecretKey.generate()),
                            masterKeys.uriFor(name).orElseGet(() -> commonMasterKey(old, name)),
                            keystore));
            return new Settings(
                    old.policies().followedBy(policy),
                    Stream.concat(old.keys().stream(), fresh).toList());
        });
    }

    /**
     * The master key that all column keys share. If they have several, a guess could give the new key to the wrong
     * readers, so this fails.
     */
    private static String commonMasterKey(Manifest manifest, String newKey) {
        List<String> uris = manifest.keys().stream()
                .filter(key -> !key.name().equals(KeyNames.SIGNING))
                .map(WrappedKey::masterKey)
                .distinct()
                .toList();
        if (uris.size() > 1) {
            throw new TracevaultException(
                    "the vault's keys have several master keys; choose one for the new key with --master-key " + newKey
                            + "=URI");
        }
        return uris.get(0);
    }

    private List<WrappedKey> commit(UnaryOperator<WrappedKey> change) {
        return commitSettings(old ->
                new Settings(old.policies(), old.keys().stream().map(change).toList()));
    }

    /** Commits a new {@code vault.json}. Returns the keys that are new or changed. */
    private List<WrappedKey> commitSettings(Function<Manifest, Settings> change) {
        SigningKey signing = new SigningKey(log.manifest().signer(), keys.newest(KeyNames.SIGNING));
        try (Staging staging = Staging.beginCommit(layout, log, signing)) {
            try {
                while (true) {
                    Snapshot head = log.snapshot();
                    Manifest old = log.manifest();
                    ManifestDrafts.finishMove(layout, head, Layout.namesIn(layout.staging()));
                    Settings changed = change.apply(old);
                    byte[] content = Manifest.sign(changed.policies(), changed.keys(), signing);
                    // The draft must appear whole: readers open every draft, and HDFS may fail to read a half-written
                    // one.
                    layout.store().publish(staging.newManifestDraft(), staging.newDraft(), content);
                    DurableFiles.syncFolder(layout.staging());
                    if (staging.tryCommit(head, Change.NONE, Digests.sha256Hex(content), signing)) {
                        return changed.keys().stream()
                                .filter(key -> !old.keys().contains(key))
                                .toList();
                    }
                }
            } finally {
                staging.settle(log.snapshot(), List.of());
            }
        }
    }
}
