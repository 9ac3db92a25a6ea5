package dev.tracevault.vault.file;

import java.io.OutputStream;
import java.net.URI;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * A Hadoop file system that gives ORC one file which is already open, whatever path ORC asks for. Hadoop's local file
 * system would log the user in, start shells and write checksum files, and could neither sync a file nor take its
 * digests.
 */
abstract class OpenFileSystem extends FileSystem {
    static FileSystem readingFrom(CheckedFile file) {
        return new OpenFileSystem() {
            @Override
            public FSDataInputStream open(Path path, int bufferSize) {
                return open(path);
            }

            @Override
            public FSDataInputStream open(Path path) {
                return new FSDataInputStream(new CheckedInput(file));
            }
        };
    }

    static FileSystem writingTo(OutputStream out) {
        return new OpenFileSystem() {
            @Override
            public FSDataOutputStream create(
                    Path path, boolean overwrite, int bufferSize, short replication, long blockSize) {
                return new FSDataOutputStream(out, null);
            }
        };
    }

    /** What ORC calls the file in its messages. */
    static Path nameOf(java.nio.file.Path file) {
        return new Path(file.getFileName().toString());
    }

    @Override
    public FSDataInputStream open(Path path, int bufferSize) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FSDataOutputStream create(
            Path path,
            FsPermission permission,
            boolean overwrite,
            int bufferSize,
            short replication,
            long blockSize,
            Progressable progress) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FSDataOutputStream append(Path path, int bufferSize, Progressable progress) {
        throw new UnsupportedOperationException();
    }

    @Override
    public URI getUri() {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean rename(Path from, Path to) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean delete(Path path, boolean recursive) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileStatus[] listStatus(Path path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileStatus getFileStatus(Path path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean mkdirs(Path path, FsPermission permission) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Path getWorkingDirectory() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void setWorkingDirectory(Path path) {
        throw new UnsupportedOperationException();
    }
}
