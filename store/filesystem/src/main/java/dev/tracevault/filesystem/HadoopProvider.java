package dev.tracevault.filesystem;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.io.IOUtils;

/**
 * Implements the operations of {@link Files} that tracevault uses through Hadoop, so that the same code works on every
 * kind of storage.
 */
final class HadoopProvider extends FileSystemProvider {
    static final HadoopProvider INSTANCE = new HadoopProvider();

    private final Map<String, HadoopVolume> volumes = new ConcurrentHashMap<>();

    private HadoopProvider() {}

    HadoopVolume volume(String prefix) {
        return volumes.computeIfAbsent(prefix, HadoopVolume::new);
    }

    @Override
    public FileChannel newFileChannel(Path file, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        if (options.contains(StandardOpenOption.APPEND)) {
            throw new UnsupportedOperationException("a Hadoop file is written once, from its start");
        }
        if (!options.contains(StandardOpenOption.WRITE)) {
            return HadoopChannel.reading(HadoopInput.open(file));
        }
        return HadoopCalls.on(file, (client, path) -> {
            // Callers set permissions only on files that hold secrets.
            FileSystem writer =
                    attributes.length > 0 ? ((HadoopPath) file).volume().clientForSecrets() : client;
            FSDataOutputStream out = writer.create(path, !options.contains(StandardOpenOption.CREATE_NEW));
            try {
                setPermissions(client, path, "-", attributes);
            } catch (IOException e) {
                IOUtils.closeStream(out);
                throw e;
            }
            return HadoopChannel.writing(out, options.contains(StandardOpenOption.SYNC));
        });
    }

    @Override
    public SeekableByteChannel newByteChannel(
            Path file, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        return newFileChannel(file, options, attributes);
    }

    @Override
    public InputStream newInputStream(Path file, OpenOption... options) throws IOException {
        return HadoopCalls.on(file, FileSystem::open);
    }

    @Override
    public DirectoryStream<Path> newDirectoryStream(Path folder, DirectoryStream.Filter<? super Path> filter)
            throws IOException {
        List<Path> entries = new ArrayList<>();
        FileStatus[] statuses = HadoopCalls.list(folder);
        for (FileStatus status : statuses) {
            Path entry = folder.resolve(status.getPath().getName());
            if (filter.accept(entry)) {
                entries.add(entry);
            }
        }
        return new DirectoryStream<>() {
            @Override
            public Iterator<Path> iterator() {
                return entries.iterator();
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void createDirectory(Path folder, FileAttribute<?>... attributes) throws IOException {
        HadoopCalls.on(folder, (client, path) -> {
            // mkdirs succeeds on an existing folder, whose permissions would then be overwritten below.
            if (client.exists(path)) {
                throw new FileAlreadyExistsException(folder.toString());
            }
            if (!client.mkdirs(path)) {
                throw new IOException("the folder was not created");
            }
            setPermissions(client, path, "d", attributes);
            return true;
        });
    }

    @Override
    public void delete(Path file) throws IOException {
        HadoopCalls.on(file, (client, path) -> {
            // Hadoop returns false both for a missing file and for a failure.
            if (!client.delete(path, false)) {
                throw client.exists(path)
                        ? new IOException("it was not deleted")
                        : new NoSuchFileException(file.toString());
            }
            return true;
        });
    }

    /** Replaces the target only if an option is given. Only on HDFS is that replacement atomic. */
    @Override
    public void move(Path source, Path target, CopyOption... options) throws IOException {
        org.apache.hadoop.fs.Path to = ((HadoopPath) target).forHadoop();
        boolean replaces = options.length > 0;
        HadoopCalls.on(source, (client, from) -> {
            if (isSameFile(source, target)) {
                client.getFileStatus(from);
                return true;
            }
            if (client instanceof DistributedFileSystem hdfs) {
                try {
                    hdfs.rename(from, to, replaces ? Options.Rename.OVERWRITE : Options.Rename.NONE);
                } catch (org.apache.hadoop.fs.FileAlreadyExistsException e) {
                    throw HadoopCalls.translate(target, e);
                }
                return true;
            }
            if (replaces) {
                client.getFileStatus(from);
                client.delete(to, false);
            } else if (client.exists(to)) {
                throw new FileAlreadyExistsException(target.toString());
            }
            if (!client.rename(from, to)) {
                throw new IOException("it was not renamed to " + target);
            }
            return true;
        });
    }

    @Override
    public void checkAccess(Path file, AccessMode... modes) throws IOException {
        HadoopCalls.on(file, FileSystem::getFileStatus);
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(Path file, Class<A> type, LinkOption... options)
            throws IOException {
        return type.cast(new HadoopAttributes(HadoopCalls.on(file, FileSystem::getFileStatus)));
    }

    @Override
    public boolean isSameFile(Path first, Path second) {
        return first.normalize().equals(second.normalize());
    }

    @Override
    public boolean isHidden(Path file) {
        return String.valueOf(file.getFileName()).startsWith(".");
    }

    @Override
    public String getScheme() {
        return "hadoop";
    }

    @Override
    public Path getPath(URI uri) {
        return getFileSystem(uri).getPath(uri.getPath());
    }

    @Override
    public HadoopVolume getFileSystem(URI uri) {
        return volume(uri.getScheme() + "://" + Objects.requireNonNullElse(uri.getAuthority(), ""));
    }

    @Override
    public HadoopVolume newFileSystem(URI uri, Map<String, ?> environment) {
        return getFileSystem(uri);
    }

    @Override
    public void copy(Path source, Path target, CopyOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileStore getFileStore(Path file) {
        throw new UnsupportedOperationException();
    }

    @Override
    public <V extends FileAttributeView> V getFileAttributeView(Path file, Class<V> type, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Map<String, Object> readAttributes(Path file, String attributes, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void setAttribute(Path file, String attribute, Object value, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    private static void setPermissions(
            FileSystem client, org.apache.hadoop.fs.Path path, String type, FileAttribute<?>[] attributes)
            throws IOException {
        for (FileAttribute<?> attribute : attributes) {
            if (attribute.value() instanceof Set<?> permissions) {
                String mode = PosixFilePermissions.toString(permissions.stream()
                        .map(PosixFilePermission.class::cast)
                        .collect(Collectors.toSet()));
                client.setPermission(path, FsPermission.valueOf(type + mode));
            }
        }
    }
}
