package dev.tracevault.filesystem;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Naming a path contacts no server, so these tests need none. */
class PlacesTest {
    @ParameterizedTest
    @ValueSource(strings = {"/data/100%25 a", "file:/data/100%25 a", "file:///data/100%25 a"})
    void aLocalNameIsTakenAsItStands(String name) {
        assertThat(Places.of(name)).isEqualTo(Path.of("/data/100%25 a"));
        assertThat(Places.isLocal(Places.of(name))).isTrue();
    }

    @Test
    void aRemotePathKeepsItsServerThroughEveryOperation() {
        Path vault = Places.of("hdfs://127.0.0.1:8020/data/vault");
        Path entry = vault.resolve("log/../vault.json").normalize();

        assertThat(Places.isLocal(vault)).isFalse();
        assertThat(entry.toString()).isEqualTo("hdfs://127.0.0.1:8020/data/vault/vault.json");
        assertThat(vault.equals(entry.getParent())).isTrue();
        assertThat(vault.relativize(entry).toString()).isEqualTo("vault.json");
        assertThat(entry.startsWith(vault)).isTrue();
        assertThat(entry.startsWith(Places.of("hdfs://127.0.0.1:8021/data/vault")))
                .isFalse();
    }

    @Test
    void aPathWithoutAServerIsOnTheDefaultFileSystem() {
        Configuration original = HadoopSettings.get();
        Configuration settings = new Configuration(false);
        HadoopSettings.set(settings);
        try {
            assertThatThrownBy(() -> Places.of("hdfs:///data"))
                    .isInstanceOf(TracevaultException.class)
                    .hasMessageContaining("names no server or bucket");

            settings.set("fs.defaultFS", "hdfs://127.0.0.1:8020");
            assertThat(Places.of("hdfs:///data").toString()).isEqualTo("hdfs://127.0.0.1:8020/data");
            assertThat(Places.of("hdfs:/data").toString()).isEqualTo("hdfs://127.0.0.1:8020/data");
            assertThatThrownBy(() -> Places.of("s3a:///data")).hasMessageContaining("names no server or bucket");
        } finally {
            HadoopSettings.set(original);
        }
    }

    @Test
    void credentialsInAnAddressAreRefusedWithoutBeingShown() {
        assertThatThrownBy(() -> Places.of("s3a://id:hunter2@bucket/vault"))
                .hasMessageContaining("must not hold credentials")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aPathIsWithinAFolderThatItsLinksLeadTo(@TempDir Path home) throws IOException {
        Path folder = Files.createDirectory(home.resolve("folder"));
        Path link = Files.createSymbolicLink(home.resolve("link"), folder);

        assertThat(Places.isWithin(link.resolve("not/yet/there"), folder)).isTrue();
        assertThat(Places.isWithin(home.resolve("folder2/file"), folder)).isFalse();
    }
}
