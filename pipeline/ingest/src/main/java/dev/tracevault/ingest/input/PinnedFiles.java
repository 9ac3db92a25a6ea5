package dev.tracevault.ingest.input;

import dev.tracevault.filesystem.Places;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * The files of one ingest. The most recently written ones are kept open, because they are the ones that get rotated.
 */
final class PinnedFiles implements AutoCloseable {
    /** This leaves most of the usual limit of 1,024 open files to jars, sockets and the vault. */
    static final int MAX_OPEN = 128;

    private final Map<Object, PinnedFile> byFileKey = new HashMap<>();
    private final Queue<PinnedFile> open = new PriorityQueue<>(Comparator.comparing(PinnedFile::modified));

    /** A file that is met again, under any name, is pinned only once, because it may have grown in between. */
    PinnedFile pin(Path path, BasicFileAttributes attributes) throws IOException {
        PinnedFile known = byFileKey.get(attributes.fileKey());
        if (known != null && (isUntouched(known, attributes) || known.isAt(path))) {
            return known;
        }
        PinnedFile file = PinnedFile.pin(path, attributes);
        if (file.fileKey() != null) {
            byFileKey.put(file.fileKey(), file);
        }
        open.add(file);
        if (!Places.isLocal(path)) {
            file.release(); // An open stream would keep one of the client's few connections.
        }
        if (open.size() > MAX_OPEN) {
            open.remove().release();
        }
        return file;
    }

    @Override
    public void close() {
        open.forEach(PinnedFile::release);
    }

    private static boolean isUntouched(PinnedFile known, BasicFileAttributes now) {
        return known.marks().size() == now.size()
                && known.modified().equals(now.lastModifiedTime().toInstant());
    }
}
