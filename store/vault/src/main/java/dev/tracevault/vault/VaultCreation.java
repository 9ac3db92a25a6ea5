package dev.tracevault.vault;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.keys.internal.KeyUser;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.Pins;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.log.CommitLog;
import dev.tracevault.vault.log.Manifest;
import dev.tracevault.vault.log.MasterKeyChoice;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.log.Staging;
import dev.tracevault.vault.policy.ColumnPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Creates a vault in a folder. If several processes try at once, exactly one succeeds. */
final class VaultCreation {
    /**
     * A folder with only these entries counts as empty. They are left by an interrupted creation, and by formatting a
     * disk.
     */
    private static final Set<String> IGNORED_NAMES = Set.of(Layout.STAGING, "lost+found");

    private static final int SET_GROUP_ID = 02000;
    private static final int OWNER_ONLY = 0700;
    private static final int OWNER_AND_GROUP = SET_GROUP_ID | 0770;

    private VaultCreation() {}

    /** Returns false if there is a vault already. */
    static boolean tryCreate(Layout layout, Keystore keystore, ColumnPolicy policy, MasterKeyChoice masterKeys) {
        // List before checking for vault.json. Otherwise the files of a vault that another process is creating could
        // look like foreign files.
        List<String> names = Layout.namesIn(layout.folder());
        if (names.contains(Layout.MANIFEST) || Files.exists(layout.manifest())) {
            return false;
        }
        if (!IGNORED_NAMES.containsAll(names)) {
            throw new TracevaultException(layout.folder()
                    + " is not a vault (it has no vault.json) and is not empty; choose a new or empty folder");
        }
        layout.requireOutside(keystore.path());
        byte[] content = Manifest.generate(policy, masterKeys, keystore);
        if (layout.isLocal()) {
            closeToOthers(layout.folder(), keystore.user());
        }
        Manifest manifest = Manifest.parse(content, layout);
        Pins pins = new Pins(keystore);
        // Record the signer before the vault appears, so that the user's other processes recognise it at once.
        pins.addOwn(manifest.signer());
        try (Staging staging = Staging.begin(layout, new CommitLog(layout, manifest))) {
            boolean created = layout.store().publish(layout.manifest(), staging.newDraft(), content);
            DurableFiles.syncFolder(layout.folder());
            staging.settle(Snapshot.EMPTY, List.of());
            if (created) {
                pins.pinIfPossible(layout.place(), manifest.signer());
            }
            return created;
        }
    }

    /**
     * Closes the folder to other users, who could read the unencrypted times, ports and counters. A folder with the
     * set-group-ID bit stays open to its group.
     */
    private static void closeToOthers(Path folder, KeyUser user) {
        DurableFiles.createFolders(List.of(folder));
        try {
            int mode = (int) Files.getAttribute(folder, "unix:mode");
            Files.setAttribute(folder, "unix:mode", mode & ((mode & SET_GROUP_ID) == 0 ? OWNER_ONLY : OWNER_AND_GROUP));
        } catch (IOException e) {
            user.tell("Note: "
                    + FileErrors.cannot("close to other users the folder", folder, e)
                            .getMessage());
        }
    }
}
