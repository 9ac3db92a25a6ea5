package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.ingest.input.Decompression;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.SavedExporters;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.PartCache;
import dev.tracevault.seal.internal.SealedFile;
import dev.tracevault.seal.internal.SealedHeader;
import dev.tracevault.seal.internal.SealedLog;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Decrypts every file under a vault's folder. It goes by what is on disk, so that no leftover file can hide. */
final class DecryptedVault {
    private DecryptedVault() {}

    /** Each file's path and content, with one character for each byte. */
    static Map<String, String> of(Vault vault) throws IOException {
        Map<String, String> contents = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(vault.folder())) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                String name = vault.folder().relativize(file).toString();
                contents.put(name, name + "\n" + decrypt(vault, file));
            }
        }
        return contents;
    }

    private static String decrypt(Vault vault, Path file) throws IOException {
        byte[] stored = Files.readAllBytes(file);
        KeyRing keys = KeyRing.ofVault(vault.keys());
        if (new String(stored, ISO_8859_1).startsWith("ORC")) {
            return rowsOf(vault, file);
        }
        if (!SealedHeader.isAtStartOf(stored)) {
            return new String(stored, ISO_8859_1);
        }
        if (file.toString().endsWith(".sealed")) {
            try (RandomInput original = new PartCache(SealedFile.open(RandomInput.open(file), keys), 1);
                    InputStream plain = Decompression.open(original.streamFrom(0))) {
                return new String(plain.readAllBytes(), ISO_8859_1);
            }
        }
        StringBuilder blocks = new StringBuilder();
        try (SealedLog.Reader log = new SealedLog.Reader(file, keys)) {
            for (byte[] block = log.next(stored.length); block != null; block = log.next(stored.length)) {
                blocks.append(new String(block, ISO_8859_1)).append('\n');
            }
        }
        return blocks.toString();
    }

    /** Fails for a file that no commit has listed, such as a dead writer's. */
    private static String rowsOf(Vault vault, Path file) {
        Snapshot snapshot = vault.snapshot();
        List<DataFile> listed = Stream.concat(snapshot.allFiles().stream(), snapshot.removedFiles().stream())
                .filter(known -> file.getFileName().toString().contains(known.name()))
                .toList();
        assertThat(listed).as("the log's record of %s", file).hasSize(1);
        Table table = snapshot.tableOf(listed.get(0)).orElseThrow();
        StringBuilder rows = new StringBuilder();
        vault.forEachRow(listed, table.columns(), row -> {
            rows.append(row.values()).append('\n');
            if (table.equals(SavedExporters.TABLE)) {
                rows.append(new String(Base64.getDecoder().decode(row.getText(SavedExporters.CONTENT)), ISO_8859_1));
            }
        });
        return rows.toString();
    }
}
