package dev.tracevault.filesystem;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.io.DurableFiles;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.apache.hadoop.fs.Abortable;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where Hadoop's file system contract differs from that of {@link Files}, a Hadoop path must follow the latter. */
class HadoopContractTest {
    @TempDir
    Path local;

    private Path folder;
    private Path file;

    @BeforeEach
    void writeAFile() throws IOException {
        HadoopSettings.get().setClass("fs.awkward.impl", Awkward.class, FileSystem.class);
        folder = Places.of("awkward://store" + local);
        file = Files.writeString(folder.resolve("file"), "content");
    }

    @Test
    void aFileIsNotAFolderThatHoldsItself() throws IOException {
        assertThatThrownBy(() -> {
                    try (var entries = Files.newDirectoryStream(file)) {
                        entries.iterator();
                    }
                })
                .isInstanceOf(NotDirectoryException.class);
        assertThatThrownBy(() -> RemoteFiles.list(file)).isInstanceOf(NotDirectoryException.class);
        assertThat(RemoteFiles.list(folder)).containsOnlyKeys("file");
    }

    @Test
    void aFolderIsNotAMissingFile() {
        assertThatThrownBy(() -> RandomInput.open(folder)).hasMessageContaining("it is a folder");
    }

    @Test
    void aFolderThatExistsIsNotCreatedAndKeepsItsPermissions() throws IOException {
        var before = Files.getPosixFilePermissions(Files.createDirectory(local.resolve("shared")));
        Path shared = folder.resolve("shared");

        assertThatThrownBy(() -> Files.createDirectory(shared)).isInstanceOf(FileAlreadyExistsException.class);
        Files.createDirectories(shared, DurableFiles.PRIVATE_FOLDER);
        assertThat(Files.getPosixFilePermissions(local.resolve("shared"))).isEqualTo(before);
    }

    @Test
    void neitherAMoveOntoItselfNorAnAppendLosesAFile() throws IOException {
        Files.move(file, file, StandardCopyOption.REPLACE_EXISTING);
        assertThatThrownBy(() -> Files.writeString(file, "more", StandardOpenOption.APPEND))
                .isInstanceOf(UnsupportedOperationException.class);

        assertThat(local.resolve("file")).hasContent("content");
    }

    @Test
    void aFileThatWasNotDeletedIsNotTakenForAbsent() throws IOException {
        assertThatThrownBy(() -> Files.deleteIfExists(file)).hasMessageContaining("it was not deleted");
        assertThat(Files.deleteIfExists(folder.resolve("absent"))).isFalse();
    }

    @Test
    void aFileThatShrinksEndsEarly() throws IOException {
        try (RandomInput in = RandomInput.open(file)) {
            Files.writeString(local.resolve("file"), "c");
            assertThatThrownBy(() -> in.read(0, 7)).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void aPutWhoseWriteFailsLeavesNoObject() {
        assertThatThrownBy(
                        () -> RemoteFiles.createIfAbsent(folder.resolve("entry"), folder.resolve("draft"), new byte[9]))
                .isInstanceOf(UnconfirmedWriteException.class);
        assertThat(local.resolve("entry")).doesNotExist();
    }

    /** The local disk, but it deletes nothing, and its puts fail as S3A's do when their buffer's disk is full. */
    public static final class Awkward extends RawLocalFileSystem {
        @Override
        public URI getUri() {
            return URI.create("awkward://store");
        }

        @Override
        public boolean delete(org.apache.hadoop.fs.Path path, boolean recursive) {
            return false;
        }

        @Override
        public FSDataOutputStreamBuilder<?, ?> createFile(org.apache.hadoop.fs.Path path) {
            return new PutRequest(this, path);
        }
    }

    private static final class PutRequest extends FSDataOutputStreamBuilder<FSDataOutputStream, PutRequest> {
        PutRequest(FileSystem store, org.apache.hadoop.fs.Path path) {
            super(store, path);
        }

        @Override
        public PutRequest getThisBuilder() {
            return this;
        }

        @Override
        public FSDataOutputStream build() {
            return new FSDataOutputStream(
                    new FailingPut(Path.of(getPath().toUri().getPath())), null);
        }
    }

    private static final class FailingPut extends OutputStream implements Abortable {
        private final Path object;
        private boolean isAborted;

        FailingPut(Path object) {
            this.object = object;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[1], 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            throw new IOException("No space left on device");
        }

        @Override
        public AbortableResult abort() {
            isAborted = true;
            return null;
        }

        @Override
        public void close() throws IOException {
            if (!isAborted) {
                Files.createFile(object);
            }
        }
    }
}
