package dev.tracevault.vault.log;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.keys.internal.KeyUser;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.Pins;
import dev.tracevault.keys.internal.Signer;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.folder.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Refuses a vault that has lost commits which this user has seen. Signatures cannot reveal such a rollback, because the
 * older state was validly signed too. Not thread-safe.
 */
public final class RollbackGuard {
    private static final Pins.Head NOTHING_SEEN = new Pins.Head(0, "");

    private final Layout layout;
    private final Signer signer;
    private final List<String> places;
    private final Pins pins;
    private final KeyUser user;
    private String checkedDigest = "";
    private boolean hasWarned;

    public RollbackGuard(Layout layout, Signer signer, Keystore keystore) {
        this.layout = layout;
        this.signer = signer;
        this.places = placesOf(layout);
        this.pins = new Pins(keystore);
        this.user = keystore.user();
    }

    /**
     * Reads the log, checks its head against the newest commit that this user has seen, and pins the head if it is
     * newer.
     */
    Snapshot guard(Supplier<Snapshot> reading) {
        // Read the pin before the log. Otherwise a commit that another process pins in between would seem to be lost.
        Pins.Head seen = newestSeen();
        Snapshot head = reading.get();
        if (head.version() < seen.version()) {
            throw rolledBack(
                    "its log ends at commit " + head.version() + ", but you have seen commit " + seen.version());
        }
        if (head.hasLostHead() || !head.headDigest().equals(checkedDigest)) {
            if (seen.version() > 0
                    && digestOf(seen.version(), head)
                            .filter(digest -> !digest.equals(seen.digest()))
                            .isPresent()) {
                throw rolledBack("its commit " + seen.version() + " is not the one that you have seen");
            }
            checkedDigest = head.headDigest();
            if (head.version() > seen.version() && !head.hasLostHead()) {
                remember(head);
            }
        }
        return head;
    }

    public void accept(Snapshot head) {
        long version = head.hasLostHead() ? head.version() - 1 : head.version();
        Pins.Head pinned = new Pins.Head(version, digestOf(version, head).orElse(""));
        places.forEach(place -> pins.pinHead(place, signer, pinned));
    }

    /**
     * The vault is pinned under both its given path and its real path, so that neither an alias nor a redirected link
     * bypasses the pin.
     */
    private static List<String> placesOf(Layout layout) {
        try {
            return Stream.of(
                            layout.place(),
                            layout.isLocal() ? layout.folder().toRealPath().toString() : layout.place())
                    .distinct()
                    .toList();
        } catch (IOException e) {
            throw FileErrors.cannot("find", layout.folder(), e);
        }
    }

    private Pins.Head newestSeen() {
        return places.stream()
                .flatMap(place -> pins.newestHead(place, signer).stream())
                .max(Comparator.comparingLong(Pins.Head::version))
                .orElse(NOTHING_SEEN);
    }

    private Optional<String> digestOf(long version, Snapshot head) {
        return version == head.version() && !head.hasLostHead()
                ? Optional.of(head.headDigest())
                : EntryChain.digestOf(layout, signer, version);
    }

    /**
     * Pins the head. A failure is only a note, so that a user with a read-only config folder can still read the vault.
     */
    private void remember(Snapshot head) {
        try {
            if (layout.isLocal() && Files.isWritable(layout.log())) {
                // Sync the log first, or a power cut could leave a pin whose log entry is lost.
                DurableFiles.syncFolder(layout.log());
            }
            if (head.version() > newestSeen().version()) {
                accept(head);
            }
        } catch (TracevaultException e) {
            if (!hasWarned) {
                hasWarned = true;
                user.tell("Note: the vault's newest commit is not pinned, so its loss would go unnoticed: "
                        + e.getMessage());
            }
        }
    }

    private TracevaultException rolledBack(String how) {
        return new TracevaultException("the vault " + layout.folder() + " has gone back: " + how
                + "\nRows may be missing. Restore the lost files of " + layout.log()
                + " or, if you restored an older backup on purpose, run: tracevault keys trust --restored"
                + "\nIf they are lost for good, run that and then: tracevault repair");
    }
}
