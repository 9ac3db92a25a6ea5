package dev.tracevault.keys.internal.master;

import dev.tracevault.keys.internal.master.KeyUnavailableException.Reason;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.crypto.key.KeyProviderCryptoExtension;
import org.apache.hadoop.crypto.key.KeyProviderCryptoExtension.EncryptedKeyVersion;

/**
 * Generates and decrypts keys with one master key in a Hadoop KMS. An envelope holds that key's version and {@code iv |
 * ciphertext}.
 */
final class HadoopKms {
    private static final int IV_BYTES = 16;
    private static final Set<Integer> AES_KEY_BYTES = Set.of(16, 24, 32);
    private static final int ATTEMPTS = 5;
    private static final long FIRST_PAUSE_MILLIS = 200;

    private interface Request<T> {
        T send(KeyProviderCryptoExtension client) throws IOException, GeneralSecurityException;
    }

    private final URI server;
    private final String name;
    private final HadoopFailures failures;

    /** @param keyName the key that the master key {@code name} protects, for messages */
    HadoopKms(URI server, String name, String keyName) {
        this.server = server;
        this.name = name;
        this.failures = new HadoopFailures(server + "/" + name, keyName);
    }

    Envelope generate() {
        return call(client -> {
            EncryptedKeyVersion made = client.generateEncryptedKey(name);
            // Discard the key that the client generates in advance, as the master key may be rotated before it is used.
            client.drain(name);
            byte[] ciphertext = made.getEncryptedKeyVersion().getMaterial();
            ByteBuffer both = ByteBuffer.allocate(IV_BYTES + ciphertext.length)
                    .put(made.getEncryptedKeyIv())
                    .put(ciphertext);
            return new Envelope(made.getEncryptionKeyVersionName(), both.array());
        });
    }

    byte[] decrypt(Envelope envelope) {
        byte[] both = envelope.ciphertext();
        if (!AES_KEY_BYTES.contains(both.length - IV_BYTES)) {
            throw failures.damaged();
        }
        EncryptedKeyVersion encrypted = EncryptedKeyVersion.createForDecryption(
                name,
                envelope.encryptedBy(),
                Arrays.copyOf(both, IV_BYTES),
                Arrays.copyOfRange(both, IV_BYTES, both.length));
        return call(client -> client.decryptEncryptedKey(encrypted).getMaterial());
    }

    /**
     * Retries a throttled request. Hadoop's client tries other hosts when one is down, but does not wait for a busy
     * one.
     */
    private <T> T call(Request<T> request) {
        for (int attempt = 1; ; attempt++) {
            try {
                return request.send(HadoopClients.of(server));
            } catch (TracevaultException e) {
                throw e;
            } catch (Exception e) {
                // The client rethrows whatever class of exception the server names, declared or not.
                KeyUnavailableException failure = failures.of(e);
                if (failure.reason() != Reason.THROTTLED || attempt == ATTEMPTS || !pause(attempt)) {
                    throw failure;
                }
            }
        }
    }

    /** Sleeps before a retry, with jitter so that clients do not all retry at once. Returns false if interrupted. */
    private static boolean pause(int attempt) {
        long longest = FIRST_PAUSE_MILLIS << (attempt - 1);
        try {
            Thread.sleep(ThreadLocalRandom.current().nextLong(longest / 2, longest));
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
