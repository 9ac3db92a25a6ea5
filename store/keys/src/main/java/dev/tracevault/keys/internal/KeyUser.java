package dev.tracevault.keys.internal;

import java.nio.file.Path;
import java.util.Optional;

/** The person on whose behalf keys are used. */
public interface KeyUser {
    /** A program that has no passphrase and nobody to tell. */
    KeyUser ABSENT = new KeyUser() {
        @Override
        public Optional<String> passphrase(Path keystore) {
            return Optional.empty();
        }

        @Override
        public void tell(String line) {}
    };

    Optional<String> passphrase(Path keystore);

    void tell(String line);
}
