package dev.tracevault.keys.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.model.Digests;
import dev.tracevault.model.TracevaultException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Pins record which signer this user expects of the vault at each path, and the newest commit seen there. They are kept
 * beside the keystore, out of reach of whoever controls a vault's storage.
 */
public final class Pins {
    private static final Pattern HEAD = Pattern.compile("(\\w+) (\\d{1,18}) (\\w*)\n");

    /** A commit, by its number and the digest of its log entry. */
    public record Head(long version, String digest) {}

    private final Keystore keystore;
    private final Path folder;

    public Pins(Keystore keystore) {
        this.keystore = keystore;
        this.folder = Path.of(keystore.path() + ".pins");
    }

    /** Records that this user made the vault, so it is recognised wherever it is moved. */
    public void addOwn(Signer signer) {
        remember(folder.resolve("own-" + signer.hex()), signer);
    }

    public void pinIfPossible(String place, Signer signer) {
        remember(fileFor(place), signer);
    }

    public void pin(String place, Signer signer) {
        write(fileFor(place), signer.hex());
    }

    /** The newest commit that this user has seen at a path, provided that the vault there had this signer. */
    public Optional<Head> newestHead(String place, Signer signer) {
        return DurableFiles.readIfPresent(headFileFor(place))
                .map(bytes -> HEAD.matcher(new String(bytes, UTF_8)))
                .filter(parts -> parts.matches() && parts.group(1).equals(signer.hex()))
                .map(parts -> new Head(Long.parseLong(parts.group(2)), parts.group(3)));
    }

    public void pinHead(String place, Signer signer, Head head) {
        write(headFileFor(place), signer.hex() + " " + head.version() + " " + head.digest());
    }

    /**
     * Fails unless the signer is trusted: it is pinned, the user's own, or imported. Any signer is trusted on first use
     * if the keystore has neither signers nor keys for the vault.
     */
    public void require(String place, Signer signer, List<WrappedKey> keys) {
        Optional<String> pinned =
                DurableFiles.readIfPresent(fileFor(place)).map(bytes -> new String(bytes, UTF_8).strip());
        if (pinned.equals(Optional.of(signer.hex()))) {
            return;
        }
        KeystoreFile held = keystore.content();
        List<WrappedKey> underOurKeys = keys.stream()
                .filter(key -> held.keys().stream().anyMatch(key::isUnder))
                .toList();
        if (isOwn(signer, underOurKeys)) {
            if (pinned.isPresent()) {
                keystore.user().tell("Note: " + place + " now holds another of your vaults, " + signer.vaultId() + ".");
            }
        } else if (pinned.isPresent()) {
            throw unknown(place, signer, "it was signed by " + pinned.get() + " when you last used it");
        } else if (!held.signers().contains(signer)) {
            if (!held.signers().isEmpty() || !underOurKeys.isEmpty()) {
                throw unknown(place, signer, "the keystore " + keystore.path() + " does not know that signer");
            }
            keystore.user()
                    .tell("Note: this is your first use of " + place + ". From now on it must be signed by "
                            + signer.hex() + "; compare that with what its owner's 'tracevault status' shows.");
        }
        pinIfPossible(place, signer);
    }

    /**
     * Whether this user created the vault. Only a holder of the user's signing master key can have wrapped a key for
     * this signer's vault id.
     */
    private boolean isOwn(Signer signer, List<WrappedKey> underOurKeys) {
        if (Files.exists(folder.resolve("own-" + signer.hex()))) {
            return true;
        }
        try {
            return underOurKeys.stream()
                    .filter(key -> key.name().equals(KeyNames.SIGNING))
                    .anyMatch(key -> !key.unwrap(signer.vaultId(), keystore).isEmpty());
        } catch (KeyUnavailableException forged) {
            return false;
        }
    }

    /**
     * Pins a signer. A failure is only a note, so that a user with a read-only config folder can still read the vault.
     */
    private void remember(Path file, Signer signer) {
        try {
            write(file, signer.hex());
        } catch (TracevaultException e) {
            keystore.user().tell("Note: the vault's signer is not pinned: " + e.getMessage());
        }
    }

    private void write(Path file, String line) {
        DurableFiles.createFolders(List.of(folder), DurableFiles.PRIVATE_FOLDER);
        DurableFiles.replace(file, folder.resolve(UUID.randomUUID() + ".tmp"), (line + "\n").getBytes(UTF_8));
    }

    private Path fileFor(String place) {
        return folder.resolve("at-" + Digests.sha256Hex(place.getBytes(UTF_8)));
    }

    private Path headFileFor(String place) {
        return folder.resolve("head-" + Digests.sha256Hex(place.getBytes(UTF_8)));
    }

    private static TracevaultException unknown(String place, Signer signer, String why) {
        return new TracevaultException(
                place + "/vault.json is signed by " + signer.hex() + ", but " + why
                        + "\nThe vault may have been forged or swapped. If its owner confirms the signer, run: tracevault keys trust SIGNER");
    }
}
