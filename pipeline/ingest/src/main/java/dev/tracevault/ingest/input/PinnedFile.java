package dev.tracevault.ingest.input;

import dev.tracevault.filesystem.Places;
import dev.tracevault.filesystem.RandomInput;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that a file had when it was first opened, whatever rotation does to it afterwards.
 *
 * <p>All readers share the first handle, which renaming and deleting do not affect. Once that is released, or the file
 * has been truncated (logrotate's {@code copytruncate}), they look for the same bytes in the file's folder.
 */
public final class PinnedFile {
    private static final int MAX_OPENS = 10;

    private final Path path;
    private final FileMarks marks;
    private final @Nullable Object fileKey;
    private final Instant modified;
    private volatile @Nullable RandomInput held;
    private volatile boolean isGone;

    private PinnedFile(
            Path path, FileMarks marks, @Nullable Object fileKey, Instant modified, @Nullable RandomInput held) {
        this.path = path;
        this.marks = marks;
        this.fileKey = fileKey;
        this.modified = modified;
        this.held = held;
    }

    /** Opens a file, which stays open until {@link #release}. */
    static PinnedFile pin(Path path, BasicFileAttributes listed) throws IOException {
        BasicFileAttributes before = listed;
        for (int opens = 0; opens < MAX_OPENS; opens++) {
            RandomInput handle = RandomInput.open(path);
            try {
                // Java cannot ask an open handle for its date, so we check that the name means the same file before and
                // after it is opened.
                BasicFileAttributes after =
                        Places.isLocal(path) ? Files.readAttributes(path, BasicFileAttributes.class) : before;
                if (Objects.equals(before.fileKey(), after.fileKey())) {
                    return new PinnedFile(
                            path,
                            FileMarks.of(handle),
                            after.fileKey(),
                            after.lastModifiedTime().toInstant(),
                            handle);
                }
                before = after;
            } catch (EOFException truncatedJustNow) {
                // The file has changed. The next try opens it with its new size.
            } catch (IOException | RuntimeException e) {
                handle.close();
                throw e;
            }
            handle.close();
        }
        throw new FileSystemException(path.toString(), null, "it keeps being replaced");
    }

    /** Returns the file that another process has pinned, which is recognised by its marks. */
    public static PinnedFile withMarks(Path path, FileMarks marks) {
        return new PinnedFile(path, marks, null, Instant.MIN, null);
    }

    /** Pins a file without keeping it open. */
    public static PinnedFile of(Path path) throws IOException {
        try (RandomInput file = RandomInput.open(path)) {
            return withMarks(path, FileMarks.of(file));
        }
    }

    public FileMarks marks() {
        return marks;
    }

    /** Reading the result throws {@link ContentGoneException} rather than give the bytes of another file. */
    public RandomInput open() throws IOException {
        Reader reader = new Reader();
        reader.replace(null);
        return reader;
    }

    /** The file's name, if it is local and the name still means these bytes. */
    public Optional<Path> localPath() {
        return Optional.of(path).filter(name -> Places.isLocal(name) && isAt(name));
    }

    Instant modified() {
        return modified;
    }

    @Nullable
    Object fileKey() {
        return fileKey;
    }

    /** Whether the file with this name has these bytes. */
    boolean isAt(Path name) {
        try (RandomInput handle = RandomInput.open(name)) {
            return marks.fit(handle);
        } catch (IOException e) {
            return false;
        }
    }

    /** Closes the first handle. Call it only while nothing reads. */
    void release() {
        IOUtils.closeQuietly(held);
        held = null;
    }

    /** Opens the file by its name or, if that now means other bytes, the renamed file or a copy. */
    private RandomInput find() throws IOException {
        IOException failure = new FileSystemException(path.toString(), null, ContentGoneException.REASON);
        if (isGone) {
            throw failure;
        }
        try {
            RandomInput handle = openIfFits(path);
            if (handle != null) {
                return handle;
            }
        } catch (IOException e) {
            failure = e;
        }
        for (Path relative : relatives()) {
            try {
                RandomInput handle = openIfFits(relative);
                if (handle != null) {
                    return handle;
                }
            } catch (IOException e) {
                failure.addSuppressed(e);
            }
        }
        throw failure;
    }

    private @Nullable RandomInput openIfFits(Path name) throws IOException {
        RandomInput handle = RandomInput.open(name);
        if (marks.fit(handle)) {
            return handle;
        }
        handle.close();
        return null;
    }

    private List<Path> relatives() {
        try (Stream<Path> siblings = Files.list(path.toAbsolutePath().resolveSibling(""))) {
            return siblings.filter(this::mayHoldContent).toList();
        } catch (IOException | UncheckedIOException e) {
            return List.of();
        }
    }

    private boolean mayHoldContent(Path sibling) {
        try {
            BasicFileAttributes state = Files.readAttributes(sibling, BasicFileAttributes.class);
            boolean isRenamed = fileKey != null && fileKey.equals(state.fileKey());
            boolean mayBeCopy = String.valueOf(sibling.getFileName()).startsWith(String.valueOf(path.getFileName()));
            return state.isRegularFile() && state.size() >= marks.size() && (isRenamed || mayBeCopy);
        } catch (IOException e) {
            return false;
        }
    }

    private final class Reader implements RandomInput {
        private final List<Closeable> opened = new ArrayList<>();
        private volatile @Nullable RandomInput handle;

        @Override
        public long size() {
            return marks.size();
        }

        @Override
        public void readFully(long position, byte[] into, int offset, int length) throws IOException {
            RandomInput from = Objects.requireNonNull(handle);
            while (!tryRead(from, position, into, offset, length)) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new InterruptedIOException(
                            "interrupted"); // That closed the handle; the file is not to blame.
                }
                try {
                    from = replace(from);
                } catch (IOException e) {
                    isGone = true;
                    throw new ContentGoneException(path);
                }
            }
        }

        @Override
        public synchronized void close() throws IOException {
            IOUtils.close(opened.toArray(Closeable[]::new));
        }

        /** Opens the file anew. Threads that find the same handle stale all get the same new one. */
        synchronized RandomInput replace(@Nullable RandomInput stale) throws IOException {
            RandomInput next = handle;
            if (next == null || next.equals(stale)) {
                next = held;
                if (next == null || !marks.fit(next)) {
                    next = find();
                    opened.add(next);
                }
                handle = next;
            }
            return next;
        }

        /** The file is checked after the read, which proves that the bytes were read before any truncation. */
        private boolean tryRead(RandomInput from, long position, byte[] into, int offset, int length)
                throws IOException {
            try {
                from.readFully(position, into, offset, length);
            } catch (IOException e) {
                if (isUnchanged(from)) {
                    throw e;
                }
                return false;
            }
            return isUnchanged(from);
        }

        /**
         * A remote file is not checked: Hadoop's streams notice a change themselves, and each check would cost two
         * requests.
         */
        private boolean isUnchanged(RandomInput from) {
            return !Places.isLocal(path) || marks.fit(from);
        }
    }
}
