package dev.tracevault.keys.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.secret.SecretKey;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.security.Signature;
import java.security.interfaces.EdECPrivateKey;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.util.HexFormat;
import java.util.Map;

/** A vault's Ed25519 key. Its secret half has 32 bytes, and so is stored like any other key. */
public record SigningKey(Signer signer, SecretKey secret) {
    public static SigningKey generate() {
        try {
            KeyPair pair = KeyPairGenerator.getInstance(Signer.ALGORITHM).generateKeyPair();
            return new SigningKey(
                    new Signer(HexFormat.of()
                            .formatHex(pair.getPublic().getEncoded())
                            .substring(Signer.X509_PREFIX.length())),
                    new SecretKey(
                            ((EdECPrivateKey) pair.getPrivate()).getBytes().orElseThrow()));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns the fields as signed JSON, which {@link Signer#hasSigned} accepts. */
    public byte[] sign(Map<String, ?> fields) {
        String json = new String(JsonObject.toBytes(fields), UTF_8);
        String signed = json.substring(0, json.lastIndexOf('}')).stripTrailing();
        try {
            Signature signature = Signature.getInstance(Signer.ALGORITHM);
            signature.initSign(KeyFactory.getInstance(Signer.ALGORITHM)
                    .generatePrivate(new EdECPrivateKeySpec(NamedParameterSpec.ED25519, secret.exposeBytes())));
            signature.update(signed.getBytes(UTF_8));
            return (signed + Signer.ending(signature.sign())).getBytes(UTF_8);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
