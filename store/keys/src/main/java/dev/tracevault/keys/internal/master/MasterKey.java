package dev.tracevault.keys.internal.master;

import dev.tracevault.keys.internal.secret.SecretKey;

/** A key that never leaves its keystore or KMS, and that generates and opens other keys on request. */
public interface MasterKey {
    /**
     * What a key is for. An envelope opens only for the purpose that it was made for.
     *
     * @param owner a vault's id, or another word for what the key protects
     */
    record Purpose(String owner, String keyName) {}

    /** A new key, and the envelope, in Base64, from which its master key can recover it. */
    record Issued(SecretKey key, String envelope) {}

    /** Makes a key, or throws {@link KeyUnavailableException}. */
    Issued issue(Purpose purpose);

    /**
     * Recovers the key from an envelope, with one request to a KMS apart from retries. A KMS that does not authenticate
     * envelopes returns a wrong key for an altered one, and that key then fails to unwrap anything.
     *
     * @throws KeyUnavailableException with the reason
     */
    SecretKey open(String envelope, Purpose purpose);
}
