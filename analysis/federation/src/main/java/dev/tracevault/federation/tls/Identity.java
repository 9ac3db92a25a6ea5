package dev.tracevault.federation.tls;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLException;

/**
 * A member's credentials: its private key and certificate, the authority's certificate, and the federation's pseudonym
 * key.
 *
 * @param pseudonymKey the key at the time of the invitation
 * @param revoked the revocation list at the time of the invitation
 */
public record Identity(
        PrivateKey key,
        X509Certificate certificate,
        X509Certificate authority,
        SecretKey pseudonymKey,
        Revocations revoked) {
    /**
     * Releases that read only format 1 must refuse this file, because they would keep their first pseudonym key after a
     * revocation.
     */
    private static final int FORMAT = 2;

    public static Identity read(Path file) {
        return fromJson(readJson(file, "an identity; get one with 'peer invite'"));
    }

    static JsonObject readJson(Path file, String what) {
        return JsonObject.parse(
                DurableFiles.readIfPresent(file)
                        .orElseThrow(
                                () -> new TracevaultException("there is no " + file + ", which should be " + what)),
                file.toString(),
                FORMAT);
    }

    static Identity fromJson(JsonObject json) {
        X509Certificate authority = json.parsed("authority", Certificates::certificateOf);
        return new Identity(
                json.parsed("key", Certificates::keyOf),
                json.parsed("certificate", Certificates::certificateOf),
                authority,
                json.parsed(
                        "pseudonymKey",
                        text -> new SecretKey(Base64.getDecoder().decode(text))),
                json.parsed("revoked", text -> Revocations.parse(text, authority)));
    }

    public String name() {
        return Certificates.nameOf(certificate);
    }

    /** The serial number of the certificate, in hex. */
    public String serial() {
        return Certificates.hexOf(certificate.getSerialNumber());
    }

    public String authoritySerial() {
        return Certificates.hexOf(authority.getSerialNumber());
    }

    /**
     * Returns the pseudonym key that applies under a revocation list. It is empty if the list has a new key but no copy
     * for this member.
     */
    public Optional<SecretKey> pseudonymKeyUnder(Revocations current) {
        KeyEnvelopes newKey = current.newKey();
        return newKey == null || !current.isNewerThan(revoked)
                ? Optional.of(pseudonymKey)
                : newKey.open(certificate, key);
    }

    /** Writes the identity to a new file that only its owner can read. */
    public void writeNew(Path file) {
        if (!DurableFiles.createPrivate(file, JsonObject.toBytes(toJson()))) {
            throw new TracevaultException(file + " exists already");
        }
    }

    /**
     * Each end must show a certificate from the authority. Host names are not verified; {@link Link} checks the site's
     * name instead.
     */
    SslContext tls(boolean isServer) {
        SslContextBuilder builder = isServer
                ? SslContextBuilder.forServer(key, certificate).clientAuth(ClientAuth.REQUIRE)
                : SslContextBuilder.forClient().keyManager(key, certificate).endpointIdentificationAlgorithm(null);
        try {
            return builder.trustManager(authority)
                    .sslProvider(SslProvider.JDK)
                    .protocols("TLSv1.3")
                    .build();
        } catch (SSLException e) {
            throw new TracevaultException("cannot use the identity of " + name() + ": " + e.getMessage(), e);
        }
    }

    private Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("format", FORMAT);
        json.put("name", name());
        json.put("key", Base64.getEncoder().encodeToString(key.getEncoded()));
        json.put("certificate", Certificates.textOf(certificate));
        json.put("authority", Certificates.textOf(authority));
        json.put("pseudonymKey", Base64.getEncoder().encodeToString(pseudonymKey.exposeBytes()));
        json.put("revoked", revoked.text());
        return json;
    }
}
