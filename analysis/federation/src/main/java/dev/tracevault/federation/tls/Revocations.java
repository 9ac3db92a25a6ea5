package dev.tracevault.federation.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.model.TracevaultException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The authority's signed list of revoked certificates. It only grows, so the longer of two is the newer.
 *
 * @param newKey the pseudonym key from now on, for the members that remain; null while the first key is in use
 */
public record Revocations(
        String text, Set<BigInteger> serials, @Nullable KeyEnvelopes newKey) {
    static Revocations parse(String text, X509Certificate authority) {
        return Certificates.revocationsOf(text, authority);
    }

    /** Returns the list in the file if there is one and it is newer, and otherwise this list. */
    Revocations orThoseIn(Path file, X509Certificate authority) {
        try {
            return DurableFiles.readIfPresent(file)
                    .map(content -> parse(new String(content, UTF_8), authority))
                    .filter(other -> other.isNewerThan(this))
                    .orElse(this);
        } catch (IllegalArgumentException e) {
            throw new TracevaultException(file + " is not this federation's list of revoked identities", e);
        }
    }

    boolean isNewerThan(Revocations other) {
        return serials.size() == other.serials.size()
                ? newKey != null && other.newKey == null
                : serials.size() > other.serials.size();
    }

    boolean includes(X509Certificate certificate) {
        return serials.contains(certificate.getSerialNumber());
    }

    void write(Path file) {
        DurableFiles.replace(file, Path.of(file + ".tmp"), text.getBytes(UTF_8));
    }
}
