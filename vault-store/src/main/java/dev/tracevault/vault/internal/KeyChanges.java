package dev.tracevault.vault.internal;

import dev.tracevault.keys.internal.KeyNames;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.SigningKey;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.keys.internal.WrappedKey;
import dev.tracevault.keys.internal.io.DurableFiles;
import dev.tracevault.model.internal.Digests;
import dev.tracevault.model.internal.TracevaultException;
import java.util.List;
import java.util.function.UnaryOperator;

/** Rotates and rewraps a vault's keys. Each change is one commit, and rewrites no data. */
public final class KeyChanges {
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

    /** Returns the keys that changed. */
    public List<WrappedKey> rewrap(MasterKeyChoice masterKeys) {
        masterKeys.check(keys.names(), keystore);
        return commit(key -> masterKeys
                .uriFor(key.name())
                .map(uri -> keys.rewrapped(key, uri, keystore))
                .orElse(key));
    }

    private List<WrappedKey> commit(UnaryOperator<WrappedKey> change) {
        SigningKey signing = new SigningKey(log.manifest().signer(), keys.newest(KeyNames.SIGNING));
        try (Staging staging = Staging.beginCommit(layout, log, signing)) {
            try {
                while (true) {
                    Snapshot head = log.snapshot();
                    Manifest old = log.manifest();
                    ManifestDrafts.finishMove(layout, head, Layout.namesIn(layout.staging()));
                    List<WrappedKey> changed = old.keys().stream().map(change).toList();
                    byte[] content = Manifest.sign(old.policy(), changed, signing);
                    // Readers open every draft, and HDFS may refuse them one that is half written.
                    layout.store().publish(staging.newManifestDraft(), staging.newDraft(), content);
                    DurableFiles.syncFolder(layout.staging());
                    if (staging.tryCommit(head, Change.NONE, Digests.sha256Hex(content), signing)) {
                        return changed.stream()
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
