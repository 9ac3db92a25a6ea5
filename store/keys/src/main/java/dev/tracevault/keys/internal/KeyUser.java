package dev.tracevault.keys.internal;

import java.nio.file.Path;
import java.util.Optional;

/** The person on whose behalf keys are used, who may be asked for a passphrase and shown notices. */
public interface KeyUser {
    /** For unattended programs: it supplies no passphrase and discards notices. */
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
