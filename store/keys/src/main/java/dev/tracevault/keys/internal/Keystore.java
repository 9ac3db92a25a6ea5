package dev.tracevault.keys.internal;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.keys.internal.master.KeyUnavailableException.Reason;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.EnvironmentPaths;
import dev.tracevault.model.TracevaultException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The local file of master keys. It serves any number of vaults. Keys are added to it, and never removed. Thread-safe. */
public final class Keystore {
    private static final String PATH_VARIABLE = "TRACEVAULT_KEYSTORE";

    private final Path file;
    private final KeyUser user;

    /** Caches the keys derived from passphrases, as deriving one is slow. */
    private final Map<Argon2id, SecretKey> passphraseKeys = new ConcurrentHashMap<>();

    private final AtomicBoolean backupAdvised = new AtomicBoolean();

    private Keystore(Path file, KeyUser user) {
        this.file = file;
        this.user = user;
    }

    public static Keystore at(Path file) {
        return at(file, KeyUser.ABSENT);
    }

    /** Refers to the keystore at this path. Nothing is read or created until a key is needed. */
    public static Keystore at(Path file, KeyUser user) {
        return new Keystore(file, user);
    }

    /** The path in {@code TRACEVAULT_KEYSTORE}, or else a file in the user's config folder. */
    public static Path defaultPath(Map<String, String> environment) {
        EnvironmentPaths paths = new EnvironmentPaths(environment);
        return paths.of(PATH_VARIABLE)
                .orElseGet(() -> paths.configFolder().resolve("tracevault").resolve("keystore.json"));
    }

    public Path path() {
        return file;
    }

    public KeyUser user() {
        return user;
    }

    public boolean exists() {
        return Files.exists(file);
    }

    public List<StoredKey> keys() {
        return content().keys();
    }

    /** Asks for the passphrase now, if there is one, rather than in the middle of other work. */
    public void unlock() {
        passphraseKeyOf(content());
    }

    /** Sets, changes or, given null, removes the passphrase. A keystore that does not exist is created. */
    public void setPassphrase(@Nullable String passphrase) {
        unlock();
        boolean existed = exists();
        KeystoreFile.update(
                file, content -> underPassphrase(existed ? content : withStandardKeys(content, ""), passphrase));
        if (!existed) {
            announceCreation();
        }
    }

    public boolean hasPassphrase() {
        return content().passphrase() != null;
    }

    /** Writes a new keystore with some of these keys, under the same passphrase. {@code lent} says that it is for someone else. */
    public void export(Path target, List<StoredKey> keys, boolean lent, Collection<Signer> signers) {
        create(target, chosen(keys, lent, signers));
    }

    /** Writes a new keystore with some of these keys, under another passphrase or, given null, none. */
    public void export(
            Path target, List<StoredKey> keys, boolean lent, Collection<Signer> signers, @Nullable String passphrase) {
        create(target, underPassphrase(chosen(keys, lent, signers), passphrase));
    }

    private KeystoreFile chosen(List<StoredKey> keys, boolean lent, Collection<Signer> signers) {
        List<StoredKey> exported = lent ? keys.stream().map(StoredKey::asLent).toList() : keys;
        return new KeystoreFile(content().passphrase(), exported, content().signers()).with(List.of(), signers);
    }

    private static void create(Path target, KeystoreFile content) {
        if (!DurableFiles.createPrivate(target, content.toBytes())) {
            throw new TracevaultException(target + " exists already; a keystore is never overwritten");
        }
    }

    /**
     * Adds another keystore's keys and signers. If this keystore does not exist yet, it gets the other's passphrase.
     */
    public void importFrom(Keystore other) {
        KeystoreFile theirs = KeystoreFile.read(other.file)
                .orElseThrow(() -> new TracevaultException("cannot read " + other.file + ": no such file"));
        other.unlock();
        passphraseKeys.putAll(other.passphraseKeys);
        unlock();
        KeystoreFile.update(file, content -> {
            KeystoreFile ours = exists() ? content : new KeystoreFile(theirs.passphrase(), List.of(), List.of());
            return ours.with(other.rewrapped(theirs, passphraseKeyOf(ours)), theirs.signers());
        });
    }

    /** Returns the master key for new data, and creates it if there is none. */
    SecretKey ownKey(String name, String label) {
        if (content().own(name, label).isEmpty()) {
            unlock();
            boolean existed = exists();
            KeystoreFile.update(file, content -> withKey(withStandardKeys(content, label), name, label));
            if (!existed) {
                announceCreation();
            } else if (!backupAdvised.getAndSet(true)) {
                user.tell("Added master keys to the keystore " + file + "; back it up again.");
            }
        }
        // Another process may have written the file. Sync it, so that it survives a power cut before data depends on
        // it.
        DurableFiles.syncFolder(DurableFiles.folderOf(file));
        KeystoreFile content = content();
        return open(content.own(name, label).orElseThrow(), content);
    }

    /** Returns the master key with this id, which protects existing data. */
    SecretKey key(String name, String id) {
        try {
            KeystoreFile content = KeystoreFile.read(file).orElseThrow(() -> notHeld(name, "does not exist"));
            List<StoredKey> named = content.keys().stream()
                    .filter(key -> key.name().equals(name))
                    .toList();
            if (named.isEmpty()) {
                throw notHeld(name, "has no key of that name");
            }
            return open(
                    named.stream()
                            .filter(key -> key.id().equals(id))
                            .findFirst()
                            .orElseThrow(() -> notHeld(
                                    name,
                                    "holds a different key of that name (id "
                                            + named.get(0).id() + ", not " + id + ")")),
                    content);
        } catch (KeyUnavailableException e) {
            throw e;
        } catch (TracevaultException e) {
            throw new TracevaultException("cannot get the key '" + name + "': " + e.getMessage());
        }
    }

    KeystoreFile content() {
        return KeystoreFile.read(file).orElse(KeystoreFile.EMPTY);
    }

    /** Creates all standard keys at once, so that a single backup covers whatever they are used for later. */
    private KeystoreFile withStandardKeys(KeystoreFile content, String label) {
        KeystoreFile filled = content;
        for (String name : Stream.concat(KeyNames.FOR_COLUMNS.stream(), KeyNames.SPECIAL.stream())
                .toList()) {
            filled = withKey(filled, name, label);
        }
        return filled;
    }

    private KeystoreFile withKey(KeystoreFile content, String name, String label) {
        return content.own(name, label).isPresent()
                ? content
                : content.with(List.of(StoredKey.generate(name, label, passphraseKeyOf(content))), List.of());
    }

    private KeystoreFile underPassphrase(KeystoreFile content, @Nullable String passphrase) {
        if (passphrase == null) {
            return new KeystoreFile(null, rewrapped(content, null), content.signers());
        }
        Argon2id settings = Argon2id.generate();
        SecretKey passphraseKey = settings.keyOf(passphrase);
        passphraseKeys.put(settings, passphraseKey);
        return new KeystoreFile(settings, rewrapped(content, passphraseKey), content.signers());
    }

    private List<StoredKey> rewrapped(KeystoreFile content, @Nullable SecretKey passphraseKey) {
        return content.keys().stream()
                .map(key -> key.withSecret(open(key, content), passphraseKey))
                .toList();
    }

    private SecretKey open(StoredKey key, KeystoreFile content) {
        return key.open(passphraseKeyOf(content))
                .orElseThrow(() -> new TracevaultException("the keystore " + file + " is damaged: the key '"
                        + key.name() + "' does not match its id; restore it from a backup"));
    }

    private @Nullable SecretKey passphraseKeyOf(KeystoreFile content) {
        Argon2id settings = content.passphrase();
        return settings == null
                ? null
                : passphraseKeys.computeIfAbsent(settings, unused -> {
                    SecretKey passphraseKey = settings.keyOf(
                            user.passphrase(file)
                                    .orElseThrow(
                                            () -> new TracevaultException(
                                                    "the keystore " + file
                                                            + " needs its passphrase; run in a terminal, or name a file that holds it in TRACEVAULT_PASSPHRASE_FILE")));
                    if (!content.keys().isEmpty()
                            && content.keys().stream()
                                    .allMatch(key -> key.open(passphraseKey).isEmpty())) {
                        throw new TracevaultException("wrong passphrase for the keystore " + file);
                    }
                    return passphraseKey;
                });
    }

    private void announceCreation() {
        backupAdvised.set(true);
        user.tell("Created the keystore " + file);
        user.tell("Back it up, apart from the vault: if you lose it, you lose the data.");
    }

    private KeyUnavailableException notHeld(String name, String why) {
        return new KeyUnavailableException(
                name,
                Reason.NOT_HELD,
                "the keystore " + file + " " + why + "; set " + PATH_VARIABLE + " to a keystore that holds the key");
    }
}
