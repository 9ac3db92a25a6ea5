package dev.tracevault.keys.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.orc.impl.HadoopShims.KeyMetadata;
import org.apache.orc.impl.LocalKey;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class KeyHierarchyTest {
    private static final UUID VAULT_ID = UUID.fromString("00112233-4455-6677-8899-aabbccddeeff");

    @TempDir
    Path home;

    private Keystore keystore;
    private final List<WrappedKey> wrappedKeys = new ArrayList<>();
    private VaultKeys keys;
    private VaultKeyProvider provider;
    private KeyMetadata addresses;

    @BeforeEach
    void generateKeys() {
        keystore = Keystore.at(home.resolve("keystore.json"));
        KeyNames.FOR_COLUMNS.forEach(name ->
                wrappedKeys.add(WrappedKey.wrap(VAULT_ID, name, List.of(SecretKey.generate()), "keystore:", keystore)));
        keys = new VaultKeys(VAULT_ID, () -> wrappedKeys, keystore);
        provider = new VaultKeyProvider(keys, false);
        addresses = provider.getCurrentKeyVersion("addresses");
    }

    @Test
    void aDataKeyCanBeRecoveredByFollowingTheDocumentedFormat() throws GeneralSecurityException {
        LocalKey dataKey = provider.createLocalKey(addresses);
        byte[] stored = dataKey.getEncryptedKey();
        byte[] envelope = Base64.getDecoder().decode(wrappedKeys.get(0).envelope());
        StoredKey master = keystore.keys().get(0);

        byte[] wrappingKey = unwrap(
                Base64.getDecoder().decode(master.secret()),
                Arrays.copyOfRange(envelope, 8, envelope.length),
                "tracevault envelope " + VAULT_ID + " addresses");
        byte[] columnKey = unwrap(
                wrappingKey,
                Base64.getDecoder().decode(wrappedKeys.get(0).versions().get(0)),
                "tracevault key " + VAULT_ID + " addresses 1");

        assertThat(HexFormat.of().formatHex(envelope, 0, 8)).isEqualTo(master.id());
        assertThat(HexFormat.of().formatHex(stored, 0, 16)).isEqualTo("00112233445566778899aabbccddeeff");
        assertThat(unwrap(
                        columnKey,
                        Arrays.copyOfRange(stored, 16, stored.length),
                        "tracevault data key " + VAULT_ID + " addresses 1"))
                .isEqualTo(dataKey.getDecryptedKey().getEncoded());
    }

    @Test
    void dataKeysAreNeverReused() {
        assertThat(provider.createLocalKey(addresses).getDecryptedKey())
                .isNotEqualTo(provider.createLocalKey(addresses).getDecryptedKey());
    }

    @Test
    void anyChangeToAWrappedDataKeyIsAnUncheckedError() {
        LocalKey dataKey = provider.createLocalKey(addresses);
        byte[] stored = dataKey.getEncryptedKey();
        assertThat(provider.decryptLocalKey(addresses, stored)).isEqualTo(dataKey.getDecryptedKey());

        for (int at = 0; at < stored.length; at++) {
            byte[] flipped = stored.clone();
            flipped[at] ^= 1;
            byte[] cut = Arrays.copyOf(stored, at);
            assertThatThrownBy(() -> provider.decryptLocalKey(addresses, flipped))
                    .isInstanceOf(TracevaultException.class);
            assertThatThrownBy(() -> provider.decryptLocalKey(addresses, cut)).isInstanceOf(TracevaultException.class);
        }
        assertThatThrownBy(() -> provider.decryptLocalKey(provider.getCurrentKeyVersion("raw"), stored))
                .hasMessageContaining("'raw'");
    }

    @Test
    void keysBelongToTheirVaultAndDamageIsNoReasonToMask() {
        VaultKeys transplanted = new VaultKeys(UUID.randomUUID(), () -> wrappedKeys, keystore);

        assertThatThrownBy(() -> transplanted.isWithheld("content")).hasMessageContainingAll("'content'", "damaged");
    }

    @Test
    void aKeyIsUnwrappedWhenFirstNeededAndOnlyOnce() throws IOException {
        keys.newest("addresses");
        Files.delete(keystore.path());

        keys.newest("addresses");
        assertThatThrownBy(() -> keys.newest("content")).hasMessageContainingAll("'content'", "does not exist");
    }

    @Test
    void rotationKeepsOldVersionsButNotTheKeyThatWrappedThem() {
        WrappedKey old = wrappedKeys.get(0);
        LocalKey dataKey = provider.createLocalKey(addresses);
        WrappedKey rotated = keys.rotated(old, keystore);
        wrappedKeys.set(0, rotated);

        assertThat(provider.getCurrentKeyVersion("addresses").getVersion()).isEqualTo(2);
        assertThat(provider.decryptLocalKey(addresses, dataKey.getEncryptedKey()))
                .isEqualTo(dataKey.getDecryptedKey());
        assertThatThrownBy(() -> new WrappedKey("addresses", "keystore:", old.envelope(), rotated.versions())
                        .unwrap(VAULT_ID, keystore))
                .hasMessageContaining("damaged");
    }

    @Test
    void aKeyPrintsNothingOfItself() {
        assertThat(SecretKey.generate()).hasToString(SecretKey.generate().toString());
        assertThat(keystore.keys().toString())
                .doesNotContain(keystore.keys().get(0).secret());
    }

    private static byte[] unwrap(byte[] key, byte[] wrapped, String context) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, wrapped, 0, 12));
        cipher.updateAAD(context.getBytes(UTF_8));
        return cipher.doFinal(wrapped, 12, 48);
    }

    @Test
    void aWrappedKeyNeedsVersionsInBase64() {
        for (List<String> versions : List.of(List.<String>of(), List.of("not Base64!"))) {
            byte[] json = JsonObject.toBytes(
                    Map.of("format", 1, "name", "raw", "masterKey", "keystore:", "envelope", "", "versions", versions));
            assertThatThrownBy(() -> WrappedKey.fromJson(JsonObject.parse(json, "the vault", 1)))
                    .hasMessageContainingAll("the vault is damaged", "versions");
        }
    }
}
