package dev.tracevault.cluster.internal.formats;

import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.SealedFile;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.jspecify.annotations.Nullable;

/** Passes the keys of sealed files to a job's tasks. */
public final class SealedKeys {
    private SealedKeys() {}

    /** Returns a key ring for files that were sealed with a master key, in this keystore or in a KMS. */
    public static KeyRing ringOf(java.nio.file.Path keystore) {
        return new KeyRing(Keystore.at(keystore), null, Optional::empty, Optional::empty);
    }

    /**
     * Adds the file's own key, which opens no other file, to the credentials. Does nothing if the file is not sealed.
     */
    public static void lend(Credentials credentials, Configuration settings, Path file, KeyRing ring)
            throws IOException {
        try (StoredFile stored = StoredFile.open(file, settings)) {
            if (stored.isSealed()) {
                credentials.addSecretKey(
                        aliasOf(stored), ring.fileKeyOf(stored.streamFrom(0)).exposeBytes());
            }
        } catch (IOException e) {
            throw StoredFile.cannotRead(file, e);
        }
    }

    /**
     * Opens a sealed file in a task, with the key in the credentials or else the user's own keystore. The result owns
     * {@code stored}.
     */
    static SealedFile open(StoredFile stored, @Nullable Credentials credentials) throws IOException {
        byte[] lent = credentials == null ? null : credentials.getSecretKey(aliasOf(stored));
        return SealedFile.open(
                stored, lent == null ? ringOf(Keystore.defaultPath(System.getenv())) : KeyRing.ofLent(wrapped -> lent));
    }

    private static Text aliasOf(StoredFile file) {
        return new Text("tracevault.file-key " + file.path());
    }
}
