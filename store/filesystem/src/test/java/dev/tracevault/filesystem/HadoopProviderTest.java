package dev.tracevault.filesystem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.io.DurableFiles;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link Files} on Hadoop paths. The local disk stands behind them, so a test can see what really happened. */
class HadoopProviderTest {
    @TempDir
    Path local;

    private Path folder;

    @BeforeEach
    void mountTheFolder() {
        HadoopSettings.get().setClass("fs.disk.impl", Disk.class, FileSystem.class);
        folder = Places.of("disk://store" + local);
    }

    @Test
    void filesAreWrittenListedAndDeleted() throws IOException {
        Path file = Files.writeString(
                Files.createDirectories(folder.resolve("a/b c")).resolve("100%"), "content");

        assertThat(local.resolve("a/b c/100%")).hasContent("content");
        assertThat(Files.size(file)).isEqualTo(7);
        try (Stream<Path> entries = Files.walk(folder)) {
            assertThat(entries.map(entry -> folder.relativize(entry).toString()))
                    .containsExactly("", "a", "a/b c", "a/b c/100%");
        }

        Files.delete(file);
        assertThat(local.resolve("a/b c")).isEmptyDirectory();
        assertThatThrownBy(() -> Files.size(file)).isInstanceOf(NoSuchFileException.class);
    }

    @Test
    void aFileIsReplacedOnlyOnRequest() throws IOException {
        Path source = Files.writeString(folder.resolve("source"), "new");
        Path target = Files.writeString(folder.resolve("target"), "old");

        assertThatThrownBy(() -> Files.writeString(target, "new", StandardOpenOption.CREATE_NEW))
                .isInstanceOf(FileAlreadyExistsException.class);
        assertThatThrownBy(() -> Files.move(source, target)).isInstanceOf(FileAlreadyExistsException.class);
        assertThatThrownBy(() -> Files.move(folder.resolve("absent"), target, StandardCopyOption.REPLACE_EXISTING))
                .isInstanceOf(NoSuchFileException.class);
        assertThat(local.resolve("target")).hasContent("old");

        Files.move(source, target, StandardCopyOption.REPLACE_EXISTING);
        assertThat(local.resolve("target")).hasContent("new");
        assertThat(local.resolve("source")).doesNotExist();
    }

    @Test
    void aPrivateFileIsReadableOnlyByItsOwner() throws IOException {
        Files.newByteChannel(
                        folder.resolve("secret"),
                        Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                        DurableFiles.PRIVATE_FILE)
                .close();

        assertThat(Files.getPosixFilePermissions(local.resolve("secret")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void aChannelSeeks() throws IOException {
        try (SeekableByteChannel channel = Files.newByteChannel(Files.writeString(folder.resolve("file"), "content"))) {
            ByteBuffer buffer = ByteBuffer.allocate(10);

            assertThat(channel.position(3).read(buffer)).isEqualTo(4);
            assertThat(UTF_8.decode(buffer.flip()).toString()).isEqualTo("tent");
            assertThat(channel.read(buffer.clear())).isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRandomInputKeepsTheSizeThatItsFileHadWhenOpened(boolean throughHadoop) throws IOException {
        // Larger than the buffer through which a local file is read.
        byte[] content = new byte[600_000];
        new Random(1).nextBytes(content);
        Path file = Files.write(local.resolve("file"), content);

        try (RandomInput input = RandomInput.open(throughHadoop ? folder.resolve("file") : file);
                InputStream rest = input.streamFrom(5)) {
            Files.writeString(file, "more", StandardOpenOption.APPEND);

            assertThat(input.size()).isEqualTo(content.length);
            assertThat(input.read(1, 500_000)).isEqualTo(Arrays.copyOfRange(content, 1, 500_001));
            assertThat(rest.readAllBytes()).isEqualTo(Arrays.copyOfRange(content, 5, content.length));
            assertThatThrownBy(() -> input.read(content.length, 5)).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void aStoreWithoutAtomicCommitsCannotHoldAVault() {
        assertThatThrownBy(() -> RemoteFiles.requireSharable(folder))
                .hasMessageContaining("writers could overwrite each other's commits");
    }

    @Test
    void anUnknownSchemeIsNamed() {
        assertThatThrownBy(() -> Files.size(Places.of("unknown://store/file")))
                .hasMessageContaining("cannot use unknown://store: its kind of storage is unknown");
    }

    @Test
    void aConfigurationFileIsReadOrRefusedByName() throws IOException {
        Path file = Files.writeString(
                local.resolve("job.xml"),
                "<configuration><property><name>a</name><value>b</value></property></configuration>");
        assertThat(HadoopSettings.read(file)).isEqualTo(Map.of("a", "b"));

        Files.writeString(file, "a = b");
        assertThatThrownBy(() -> HadoopSettings.read(file))
                .hasMessageContaining(file + " is not a Hadoop XML configuration");
    }

    /** Hadoop's local file system under a scheme of its own, as a {@code file:} name would bypass Hadoop. */
    public static final class Disk extends RawLocalFileSystem {
        @Override
        public URI getUri() {
            return URI.create("disk://store");
        }
    }
}
