package dev.tracevault.keys.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class KeystoreTest {
    @TempDir
    Path home;

    private Keystore keystore;

    @BeforeEach
    void nameKeystore() {
        keystore = Keystore.at(home.resolve("config/tracevault/keystore.json"));
    }

    @Test
    void isMadeForItsOwnerAloneWithOneKeyForEachProtection() throws IOException {
        assertThat(keystore.exists()).isFalse();
        keystore.ownKey("raw", "");

        assertThat(mode(keystore.path())).isEqualTo("rw-------");
        assertThat(mode(keystore.path().getParent())).isEqualTo("rwx------");
        assertThat(Stream.of("addresses", "identities", "content", "raw")
                        .map(name -> keystore.ownKey(name, "").id()))
                .doesNotHaveDuplicates();
    }

    @Test
    void racingCreatorsEndUpWithTheSameKeys() throws Exception {
        CyclicBarrier start = new CyclicBarrier(8);
        Callable<String> creator = () -> {
            start.await();
            return keystore.ownKey("raw", "").id();
        };
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<String> id : threads.invokeAll(Collections.nCopies(8, creator))) {
                assertThat(id.get()).isEqualTo(keystore.ownKey("raw", "").id());
            }
        } finally {
            threads.shutdown();
        }
        assertThat(keystore.path().getParent().toFile().list())
                .containsExactlyInAnyOrder("keystore.json", "keystore.json.lock");
    }

    @Test
    void aMissingFileAMissingKeyAndAnotherKeyAreToldApart() {
        String where = "the keystore " + keystore.path();
        assertThatThrownBy(() -> keystore.key("addresses", "0123"))
                .hasMessageContainingAll("'addresses'", where + " does not exist");

        keystore.ownKey("raw", "");
        assertThatThrownBy(() -> keystore.key("payroll", "0123"))
                .hasMessageContainingAll("'payroll'", where + " has no key of that name");
        assertThatThrownBy(() -> keystore.key("addresses", "0123"))
                .hasMessageContainingAll("'addresses'", where + " holds a different key", "0123");
    }

    @Test
    void aDamagedFileIsReportedWithoutItsSecretsAndLeftAlone() throws IOException {
        keystore.ownKey("raw", "");
        String whole = Files.readString(keystore.path());
        String secret = Base64.getEncoder()
                .encodeToString(keystore.ownKey("addresses", "").exposeBytes());
        String id = keystore.keys().get(0).id();
        String anotherSecret = Base64.getEncoder().encodeToString(new byte[32]);

        for (String damaged : List.of(
                "",
                "[]",
                whole.substring(0, whole.length() / 2),
                whole.replace("\"" + secret + "\"", secret),
                whole.replace(secret, secret.substring(0, 20)),
                whole.replace(secret, anotherSecret))) {
            Files.writeString(keystore.path(), damaged);
            assertThatThrownBy(() -> keystore.ownKey("addresses", "")).hasMessageContaining("is damaged");

            assertThat(keystore.path()).hasContent(damaged);
            assertThatThrownBy(() -> keystore.key("addresses", id))
                    .isInstanceOf(TracevaultException.class)
                    .hasMessageContainingAll("'addresses'", keystore.path() + " is damaged")
                    .hasMessageNotContaining(secret.substring(0, 8))
                    .hasNoCause();
        }
    }

    @Test
    void aLentKeyProtectsNoNewData() {
        SecretKey theirs = keystore.ownKey("raw", "");
        Path lent = home.resolve("lent.json");
        keystore.export(lent, keystore.keys(), true, List.of(), null);

        assertThat(Keystore.at(lent).ownKey("raw", "").id()).isNotEqualTo(theirs.id());
        assertThat(Keystore.at(lent).key("raw", theirs.id()).exposeBytes()).isEqualTo(theirs.exposeBytes());
    }

    @Test
    void aPassphraseHidesTheKeysAndItsSettingsAreBounded() throws IOException {
        keystore.ownKey("raw", "");
        StoredKey clear = keystore.keys().get(0);
        keystore.setPassphrase("sesame");
        String content = Files.readString(keystore.path());
        assertThat(content).doesNotContain(clear.secret().substring(0, 12));

        Files.writeString(keystore.path(), content.replace("65536", "2000000000"));
        assertThatThrownBy(keystore::unlock).hasMessageContaining("memoryKib");

        Files.writeString(keystore.path(), content);
        keystore.setPassphrase(null);
        assertThat(Keystore.at(keystore.path()).keys()).contains(clear);
    }

    @Test
    void aNewerFormatIsRefused() throws IOException {
        Files.createDirectories(keystore.path().getParent());
        Files.writeString(keystore.path(), "{\"format\": 2}");

        assertThatThrownBy(() -> keystore.key("raw", "")).hasMessageContainingAll("format 2", "newer tracevault");
    }

    @Test
    void theDefaultPathFollowsTheEnvironment() {
        assertThat(Keystore.defaultPath(Map.of("TRACEVAULT_KEYSTORE", "/k.json", "XDG_CONFIG_HOME", "/x")))
                .hasToString("/k.json");
        assertThat(Keystore.defaultPath(Map.of("XDG_CONFIG_HOME", "/x", "HOME", "/h")))
                .hasToString("/x/tracevault/keystore.json");
        assertThat(Keystore.defaultPath(Map.of("TRACEVAULT_KEYSTORE", "", "XDG_CONFIG_HOME", "x", "HOME", "/h")))
                .hasToString("/h/.config/tracevault/keystore.json");
    }

    private static String mode(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }
}
