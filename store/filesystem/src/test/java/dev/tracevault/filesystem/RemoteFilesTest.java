package dev.tracevault.filesystem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.testing.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The conditional puts on which commits to S3 rely. */
class RemoteFilesTest {
    private static final String PUT_OF_THE_TARGET = "PUT .*/target";

    private static S3Server server;

    private Path folder;
    private Path target;

    @BeforeAll
    static void start() throws Exception {
        server = S3Server.shared();
        server.settings().forEach(HadoopSettings.get()::set);
    }

    @BeforeEach
    void createABucket() {
        folder = Places.of(server.newBucket("files-" + UUID.randomUUID()) + "/folder");
        target = folder.resolve("target");
    }

    @AfterEach
    void everyInterferenceHappened() {
        assertThat(server.hasUnusedInterference()).isFalse();
    }

    @Test
    void onlyTheFirstWriterCreatesAFile() throws IOException {
        assertThat(RemoteFiles.readIfPresent(target)).isEmpty();
        assertThat(RemoteFiles.list(folder)).isEmpty();

        assertThat(create("first")).isTrue();
        assertThat(create("second")).isFalse();

        assertThat(content()).isEqualTo("first");
        assertThat(RemoteFiles.list(folder)).containsOnlyKeys("target");
    }

    @Test
    void aPutWhoseAnswerIsLostStillCounts() throws IOException {
        server.once(PUT_OF_THE_TARGET, forward -> {
            forward.run();
            return 500;
        });

        assertThat(create("first")).isTrue();
        assertThat(content()).isEqualTo("first");
    }

    @Test
    void aPutThatCannotBeCheckedIsUnconfirmed() {
        server.once(PUT_OF_THE_TARGET, forward -> 405);
        server.once("HEAD .*/target", forward -> 405);

        assertThatThrownBy(() -> create("first")).isInstanceOf(UnconfirmedWriteException.class);
    }

    @Test
    void aReplacementThatIsHeldUpDoesNotUndoALaterOne() throws IOException {
        create("first");
        Path source = Files.writeString(folder.resolve("source"), "second");
        server.once(PUT_OF_THE_TARGET, forward -> {
            RemoteFiles.replace(source, target);
            RemoteFiles.replace(Files.writeString(folder.resolve("later"), "third"), target);
            forward.run();
            return 0;
        });

        assertThatThrownBy(() -> RemoteFiles.replace(source, target)).isInstanceOf(NoSuchFileException.class);

        assertThat(content()).isEqualTo("third");
        assertThat(RemoteFiles.list(folder)).containsOnlyKeys("target");
    }

    @Test
    void aServerThatIgnoresConditionsIsFoundOut() throws IOException {
        Path careless = Places.of(server.newBucket(S3Server.IGNORES_CONDITIONS + "-files") + "/probe");

        assertThat(RemoteFiles.refusesToOverwrite(Files.write(target, new byte[0])))
                .isTrue();
        assertThat(RemoteFiles.refusesToOverwrite(Files.write(careless, new byte[0])))
                .isFalse();
    }

    private boolean create(String text) throws IOException {
        return RemoteFiles.createIfAbsent(target, folder.resolve("draft"), text.getBytes(UTF_8));
    }

    private String content() throws IOException {
        return new String(RemoteFiles.readIfPresent(target).orElseThrow(), UTF_8);
    }
}
