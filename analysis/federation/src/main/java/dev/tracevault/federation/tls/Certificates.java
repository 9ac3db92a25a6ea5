package dev.tracevault.federation.tls;

import dev.tracevault.keys.internal.secret.SecretKey;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509CRLEntry;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v2CRLBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Makes and parses X.509 objects with P-256 keys. Their text form is Base64 of DER. Malformed input throws {@link
 * IllegalArgumentException}.
 */
final class Certificates {
    private static final Duration VALIDITY = Duration.ofDays(20 * 365);
    private static final Duration CLOCK_SKEW = Duration.ofDays(1);
    private static final int SERIAL_BYTES = 16;

    /**
     * Identifies our extension of the revocation list, by a UUID (ITU-T X.667). A change of its layout would need a new
     * identifier.
     */
    private static final ASN1ObjectIdentifier KEY_ENVELOPES =
            new ASN1ObjectIdentifier("2.25.244906233213975931632245565291255535798");

    private interface Step<T> {
        T run() throws GeneralSecurityException, OperatorCreationException, IOException;
    }

    private Certificates() {}

    static KeyPair newKeys() {
        return checked(() -> {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            return generator.generateKeyPair();
        });
    }

    /** A certificate whose name equals its issuer's is marked as a certificate authority. */
    static X509Certificate issue(String name, PublicKey key, String issuer, PrivateKey issuerKey) {
        Instant now = Instant.now();
        return certificateOf(checked(() -> Base64.getEncoder()
                .encodeToString(new JcaX509v3CertificateBuilder(
                                new X500Principal("CN=" + issuer),
                                new BigInteger(1, SecretKey.randomBytes(SERIAL_BYTES)),
                                Date.from(now.minus(CLOCK_SKEW)),
                                Date.from(now.plus(VALIDITY)),
                                new X500Principal("CN=" + name),
                                key)
                        .addExtension(Extension.basicConstraints, true, new BasicConstraints(name.equals(issuer)))
                        .build(signer(issuerKey))
                        .getEncoded())));
    }

    static String revocationList(
            Set<BigInteger> serials, @Nullable KeyEnvelopes newKey, X509Certificate authority, PrivateKey key) {
        Date now = Date.from(Instant.now());
        JcaX509v2CRLBuilder list = new JcaX509v2CRLBuilder(authority, now);
        serials.forEach(serial -> list.addCRLEntry(serial, now, 0));
        return checked(() -> {
            if (newKey != null) {
                list.addExtension(KEY_ENVELOPES, false, newKey.envelopes());
            }
            return Base64.getEncoder().encodeToString(list.build(signer(key)).getEncoded());
        });
    }

    static Revocations revocationsOf(String text, X509Certificate authority) {
        return checked(() -> {
            X509CRL list = (X509CRL) CertificateFactory.getInstance("X.509").generateCRL(streamOf(text));
            list.verify(authority.getPublicKey());
            byte[] newKey = list.getExtensionValue(KEY_ENVELOPES.getId());
            return new Revocations(
                    text,
                    Stream.ofNullable(list.getRevokedCertificates())
                            .flatMap(Set::stream)
                            .map(X509CRLEntry::getSerialNumber)
                            .collect(Collectors.toSet()),
                    newKey == null
                            ? null
                            : new KeyEnvelopes(
                                    ASN1Sequence.getInstance(JcaX509ExtensionUtils.parseExtensionValue(newKey))));
        });
    }

    static String nameOf(X509Certificate certificate) {
        return certificate.getSubjectX500Principal().getName().substring("CN=".length());
    }

    static String hexOf(BigInteger serial) {
        return serial.toString(16);
    }

    static String textOf(X509Certificate certificate) {
        return checked(() -> Base64.getEncoder().encodeToString(certificate.getEncoded()));
    }

    static X509Certificate certificateOf(String text) {
        return checked(
                () -> (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(streamOf(text)));
    }

    static PrivateKey keyOf(String text) {
        return checked(() -> KeyFactory.getInstance("EC")
                .generatePrivate(new PKCS8EncodedKeySpec(Base64.getDecoder().decode(text))));
    }

    private static InputStream streamOf(String text) {
        return new ByteArrayInputStream(Base64.getMimeDecoder().decode(text));
    }

    private static ContentSigner signer(PrivateKey key) throws OperatorCreationException {
        return new JcaContentSignerBuilder("SHA256withECDSA").build(key);
    }

    private static <T> T checked(Step<T> step) {
        try {
            return step.run();
        } catch (GeneralSecurityException | OperatorCreationException | IOException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
