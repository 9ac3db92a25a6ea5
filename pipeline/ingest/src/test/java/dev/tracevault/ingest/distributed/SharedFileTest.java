package dev.tracevault.ingest.distributed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.ingest.input.ContentGoneException;
import dev.tracevault.ingest.input.ContentStream;
import dev.tracevault.ingest.input.FileMarks;
import dev.tracevault.ingest.input.InputFinder;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.LentFileKeys;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedFileTest {
    @Test
    void aTaskReadsAFileThatGrewOrWasRotatedButNeverAnother(@TempDir Path folder) throws IOException {
        Path log = Files.writeString(folder.resolve("auth.log"), "first\n");
        SharedFile file;
        try (InputFinder finder = new InputFinder((name, problem) -> {}, KeyRing.empty(), 1)) {
            FileMarks marks = finder.find(List.of(log.toString()), InputStream.nullInputStream())
                    .get(0)
                    .file()
                    .orElseThrow()
                    .marks();
            file = new SharedFile(log.toString(), marks.size(), false, false, marks);
        }

        Files.writeString(log, "first\nsecond\n");
        try (OpenContent content = file.open(new LentFileKeys())) {
            assertThat(new ContentStream(content)).hasContent("first\n");
        }
        Path rotated = Files.move(log, folder.resolve("auth.log.1"));
        Files.writeString(log, "another file\n");
        try (OpenContent content = file.open(new LentFileKeys())) {
            assertThat(new ContentStream(content)).hasContent("first\n");
            Files.writeString(rotated, "a third file\n");
            assertThatThrownBy(() -> new ContentStream(content).read()).isInstanceOf(ContentGoneException.class);
        }
        assertThatThrownBy(() -> file.open(new LentFileKeys())).hasMessageContaining("was replaced");
    }
}
