package dev.tracevault.federation.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.keys.internal.secret.SecretKey;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPrivateKey;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.hpke.HPKE;
import org.bouncycastle.util.BigIntegers;

/**
 * A pseudonym key, encrypted to the certificate of each member with HPKE (RFC 9180).
 *
 * <pre>SEQUENCE OF SEQUENCE { serial INTEGER, enc OCTET STRING, ciphertext OCTET STRING }</pre>
 */
public record KeyEnvelopes(ASN1Sequence envelopes) {
    private static final byte[] INFO = "tracevault pseudonym key 1".getBytes(UTF_8);
    private static final byte[] NO_ASSOCIATED_DATA = {};
    private static final int SCALAR_BYTES = 32;

    static KeyEnvelopes seal(SecretKey key, List<X509Certificate> members) {
        return new KeyEnvelopes(new DERSequence(
                members.stream().map(member -> sealFor(member, key)).toArray(ASN1Encodable[]::new)));
    }

    /** Decrypts the member's copy of the key. Returns empty if there is no envelope for this member. */
    Optional<SecretKey> open(X509Certificate member, PrivateKey privateKey) {
        return Stream.of(envelopes.toArray())
                .map(ASN1Sequence::getInstance)
                .filter(envelope ->
                        ASN1Integer.getInstance(envelope.getObjectAt(0)).hasValue(member.getSerialNumber()))
                .findFirst()
                .map(envelope -> open(envelope, member, (ECPrivateKey) privateKey));
    }

    private static ASN1Sequence sealFor(X509Certificate member, SecretKey key) {
        HPKE hpke = suite();
        try {
            byte[][] ciphertextAndEnc = hpke.seal(
                    hpke.deserializePublicKey(pointOf(member)),
                    INFO,
                    NO_ASSOCIATED_DATA,
                    key.exposeBytes(),
                    null,
                    null,
                    null);
            return new DERSequence(new ASN1Encodable[] {
                new ASN1Integer(member.getSerialNumber()),
                new DEROctetString(ciphertextAndEnc[1]),
                new DEROctetString(ciphertextAndEnc[0])
            });
        } catch (InvalidCipherTextException e) {
            throw new IllegalStateException(e);
        }
    }

    private static SecretKey open(ASN1Sequence envelope, X509Certificate member, ECPrivateKey privateKey) {
        HPKE hpke = suite();
        try {
            return new SecretKey(hpke.open(
                    ASN1OctetString.getInstance(envelope.getObjectAt(1)).getOctets(),
                    hpke.deserializePrivateKey(
                            BigIntegers.asUnsignedByteArray(SCALAR_BYTES, privateKey.getS()), pointOf(member)),
                    INFO,
                    NO_ASSOCIATED_DATA,
                    ASN1OctetString.getInstance(envelope.getObjectAt(2)).getOctets(),
                    null,
                    null,
                    null));
        } catch (InvalidCipherTextException e) {
            throw new IllegalArgumentException(e);
        }
    }

    private static HPKE suite() {
        return new HPKE(HPKE.mode_base, HPKE.kem_P256_SHA256, HPKE.kdf_HKDF_SHA256, HPKE.aead_AES_GCM256);
    }

    private static byte[] pointOf(X509Certificate member) {
        return SubjectPublicKeyInfo.getInstance(member.getPublicKey().getEncoded())
                .getPublicKeyData()
                .getOctets();
    }
}
