package dev.tracevault.seal.internal.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.filesystem.HadoopSettings;
import dev.tracevault.filesystem.Places;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.SealOptions;
import dev.tracevault.seal.internal.SealingKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Through viewfs, one of Hadoop's own file systems that needs no server. */
class HadoopFilesTest {
    @Test
    void aFolderGoesThereAndBack(@TempDir Path folder) throws IOException {
        Configuration settings = new Configuration();
        settings.set(
                "fs.viewfs.mounttable.test.link./data",
                Files.createDirectory(folder.resolve("mounted")).toUri().toString());
        HadoopSettings.set(settings);
        Path in = Files.createDirectories(folder.resolve("in/a b"));
        Files.writeString(in.resolve("100%.log"), "x".repeat(5000));
        Keystore keystore = Keystore.at(folder.resolve("keystore"));
        Path remote = Places.of("viewfs://test/data/sealed");

        new ConversionJob(new Sealing(() -> SealingKey.ofMasterKey("keystore:", keystore), SealOptions.standard()), 2)
                .run(folder.resolve("in"), new OutputTarget.ToPath(remote, false));
        new ConversionJob(new Unsealing(KeyRing.ofMasterKey("keystore:", keystore)), 2)
                .run(remote, new OutputTarget.ToPath(Places.of("viewfs://test/data/out"), false));

        assertThat(folder.resolve("mounted/sealed/a b/100%.log.sealed")).exists();
        assertThat(folder.resolve("mounted/out/a b/100%.log")).hasContent("x".repeat(5000));
    }
}
