package dev.tracevault.filesystem;

import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/** One of Hadoop's file systems, such as {@code hdfs://namenode:8020}. It connects when it is first used. */
final class HadoopVolume extends FileSystem {
    private final String prefix;
    private org.apache.hadoop.fs.@Nullable FileSystem client;
    private org.apache.hadoop.fs.@Nullable FileSystem clientForSecrets;

    HadoopVolume(String prefix) {
        this.prefix = prefix;
    }

    synchronized org.apache.hadoop.fs.FileSystem client() {
        if (client == null) {
            client = connect(new Configuration(HadoopSettings.get()));
        }
        return client;
    }

    /**
     * A client that buffers uploads in memory. S3A normally buffers them in a local file, which would leave a secret in
     * clear on disk.
     */
    synchronized org.apache.hadoop.fs.FileSystem clientForSecrets() {
        if (!prefix.startsWith("s3a:")) {
            return client();
        }
        if (clientForSecrets == null) {
            Configuration settings = new Configuration(HadoopSettings.get());
            settings.set("fs.s3a.fast.upload.buffer", "bytebuffer");
            clientForSecrets = connect(settings);
        }
        return clientForSecrets;
    }

    private org.apache.hadoop.fs.FileSystem connect(Configuration settings) {
        if (!UserGroupInformation.isInitialized()) {
            UserGroupInformation.setConfiguration(HadoopSettings.get());
        }
        // Otherwise Hadoop's shutdown hook closes the client while tracevault's hooks are still removing unfinished
        // outputs.
        settings.setBoolean("fs.automatic.close", false);
        try {
            // Create a private client, because any other code in the process may close Hadoop's cached one.
            return org.apache.hadoop.fs.FileSystem.newInstance(URI.create(prefix + "/"), settings);
        } catch (UnsupportedFileSystemException e) {
            throw new TracevaultException(
                    "cannot use " + prefix + ": its kind of storage is unknown; use hdfs:// or s3a://", e);
        } catch (IOException | RuntimeException e) {
            throw new TracevaultException("cannot use " + prefix + ": " + e.getMessage(), e);
        }
    }

    @Override
    public Path getPath(String first, String... more) {
        return new HadoopPath(this, Path.of("/" + first, more));
    }

    @Override
    public FileSystemProvider provider() {
        return HadoopProvider.INSTANCE;
    }

    /** Does nothing, as a volume lasts as long as the process. */
    @Override
    public void close() {}

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public boolean isReadOnly() {
        return false;
    }

    @Override
    public String getSeparator() {
        return "/";
    }

    @Override
    public Iterable<Path> getRootDirectories() {
        return List.of(getPath("/"));
    }

    @Override
    public Iterable<FileStore> getFileStores() {
        return List.of();
    }

    @Override
    public Set<String> supportedFileAttributeViews() {
        return Set.of("basic");
    }

    @Override
    public PathMatcher getPathMatcher(String syntaxAndPattern) {
        return FileSystems.getDefault().getPathMatcher(syntaxAndPattern);
    }

    @Override
    public UserPrincipalLookupService getUserPrincipalLookupService() {
        throw new UnsupportedOperationException();
    }

    @Override
    public WatchService newWatchService() {
        throw new UnsupportedOperationException();
    }

    @Override
    public String toString() {
        return prefix;
    }
}
