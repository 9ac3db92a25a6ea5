package dev.tracevault.filesystem;

import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import org.jspecify.annotations.Nullable;

/**
 * An absolute path on a Hadoop file system. Its name elements, and paths relative to it, are ordinary relative paths.
 */
record HadoopPath(HadoopVolume volume, Path within) implements Path {
    org.apache.hadoop.fs.Path forHadoop() {
        return new org.apache.hadoop.fs.Path(toString());
    }

    @Override
    public FileSystem getFileSystem() {
        return volume;
    }

    @Override
    public boolean isAbsolute() {
        return true;
    }

    @Override
    public Path getRoot() {
        return volume.getPath("/");
    }

    @Override
    public @Nullable Path getFileName() {
        return within.getFileName();
    }

    @Override
    public @Nullable Path getParent() {
        Path parent = within.getParent();
        return parent == null ? null : new HadoopPath(volume, parent);
    }

    @Override
    public int getNameCount() {
        return within.getNameCount();
    }

    @Override
    public Path getName(int index) {
        return within.getName(index);
    }

    @Override
    public Path subpath(int begin, int end) {
        return within.subpath(begin, end);
    }

    @Override
    public boolean startsWith(Path other) {
        return other instanceof HadoopPath that && volume.equals(that.volume) && within.startsWith(that.within);
    }

    @Override
    public boolean endsWith(Path other) {
        return equals(other) || within.endsWith(other);
    }

    @Override
    public Path normalize() {
        return new HadoopPath(volume, within.normalize());
    }

    @Override
    public Path resolve(Path other) {
        return other instanceof HadoopPath ? other : new HadoopPath(volume, within.resolve(other));
    }

    @Override
    public Path resolve(String other) {
        return resolve(Path.of(other));
    }

    @Override
    public Path resolveSibling(String other) {
        return new HadoopPath(volume, within.resolveSibling(other));
    }

    @Override
    public Path relativize(Path other) {
        return within.relativize(((HadoopPath) other).within);
    }

    @Override
    public URI toUri() {
        return forHadoop().toUri();
    }

    @Override
    public Path toAbsolutePath() {
        return this;
    }

    @Override
    public Path toRealPath(LinkOption... options) {
        return normalize();
    }

    @Override
    public WatchKey register(WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int compareTo(Path other) {
        return toString().compareTo(other.toString());
    }

    @Override
    public String toString() {
        return volume + within.toString();
    }
}
