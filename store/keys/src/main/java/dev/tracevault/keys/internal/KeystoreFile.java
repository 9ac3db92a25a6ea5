package dev.tracevault.keys.internal;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.io.JsonObject;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The content of a keystore.
 *
 * @param passphrase the settings that derive a key from the passphrase; null if the keystore has none
 * @param signers the signers of other people's vaults, which were imported together with their keys
 */
record KeystoreFile(@Nullable Argon2id passphrase, List<StoredKey> keys, List<Signer> signers) {
    static final KeystoreFile EMPTY = new KeystoreFile(null, List.of(), List.of());

    private static final int FORMAT = 1;

    /** Empty if there is no such file. */
    static Optional<KeystoreFile> read(Path file) {
        return DurableFiles.readIfPresent(file).map(content -> {
            JsonObject json = JsonObject.parse(content, "the keystore " + file, FORMAT);
            return new KeystoreFile(
                    json.has("argon2id") ? Argon2id.fromJson(json.object("argon2id")) : null,
                    json.objects("keys").stream().map(StoredKey::fromJson).toList(),
                    json.parsedList("signers", Signer::new));
        });
    }

    /**
     * Applies {@code change} and replaces the file in one step. A lock keeps out other writers, even in other
     * processes.
     */
    static synchronized void update(Path file, UnaryOperator<KeystoreFile> change) {
        DurableFiles.createFolders(List.of(DurableFiles.folderOf(file)), DurableFiles.PRIVATE_FOLDER);
        try {
            Path target = Files.exists(file) ? file.toRealPath() : file;
            try (FileChannel turn =
                    FileChannel.open(Path.of(target + ".lock"), Set.of(CREATE, WRITE), DurableFiles.PRIVATE_FILE)) {
                turn.lock();
                KeystoreFile before = read(target).orElse(EMPTY);
                KeystoreFile after = change.apply(before);
                if (!after.equals(before)) {
                    // Every draft has the same name, so the next update removes the keys that an interrupted one left
                    // behind.
                    DurableFiles.replace(target, Path.of(target + ".tmp"), after.toBytes());
                }
            }
        } catch (IOException e) {
            throw FileErrors.cannot("change the keystore", file, e);
        }
    }

    /** Adds the keys and signers that the keystore does not have yet. */
    KeystoreFile with(List<StoredKey> moreKeys, Collection<Signer> moreSigners) {
        Map<String, StoredKey> byId = new LinkedHashMap<>();
        Stream.concat(keys.stream(), moreKeys.stream())
                .forEach(key -> byId.merge(
                        key.name() + " " + key.id(), key, (old, added) -> old.lent() && !added.lent() ? added : old));
        return new KeystoreFile(
                passphrase,
                List.copyOf(byId.values()),
                Stream.concat(signers.stream(), moreSigners.stream()).distinct().toList());
    }

    /** The user's own key of this name and label, which protects new data. Lent keys are ignored. */
    Optional<StoredKey> own(String name, String label) {
        return keys.stream()
                .filter(key -> key.name().equals(name) && key.label().equals(label) && !key.lent())
                .findFirst();
    }

    byte[] toBytes() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("format", FORMAT);
        if (passphrase != null) {
            json.put("argon2id", passphrase.toJson());
        }
        json.put("keys", keys.stream().map(StoredKey::toJson).toList());
        json.put("signers", signers.stream().map(Signer::hex).toList());
        return JsonObject.toBytes(json);
    }
}
