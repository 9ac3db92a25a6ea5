package dev.tracevault.keys.internal.master;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Optional;

/**
 * A key as a KMS encrypted it, with the KMS's own name for the master key. That name stays valid when an alias moves or
 * the master key is rotated. Stored as {@code name's length (2) | name | ciphertext}.
 */
final class Envelope {
    private final String encryptedBy;
    private final byte[] ciphertext;

    Envelope(String encryptedBy, byte[] ciphertext) {
        this.encryptedBy = encryptedBy;
        this.ciphertext = ciphertext;
    }

    /** Empty if the bytes cannot be an envelope. */
    static Optional<Envelope> fromBytes(byte[] stored) {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored));
        try {
            Envelope envelope = new Envelope(in.readUTF(), in.readAllBytes());
            return Optional.of(envelope).filter(read -> !read.encryptedBy.isEmpty() && read.ciphertext.length > 0);
        } catch (IOException malformed) {
            return Optional.empty();
        }
    }

    static Optional<Envelope> fromBase64(String stored) {
        try {
            return fromBytes(Base64.getDecoder().decode(stored));
        } catch (IllegalArgumentException malformed) {
            return Optional.empty();
        }
    }

    /** Completes the message for a damaged envelope. */
    static String notRecognisedBy(String masterKey) {
        return "its stored copy is damaged, or was not made by " + masterKey + "; restore the file from a backup";
    }

    String encryptedBy() {
        return encryptedBy;
    }

    byte[] ciphertext() {
        return ciphertext;
    }

    byte[] toBytes() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeUTF(encryptedBy);
            out.write(ciphertext);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    String toBase64() {
        return Base64.getEncoder().encodeToString(toBytes());
    }
}
