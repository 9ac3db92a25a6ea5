package dev.tracevault.seal.internal.files;

import dev.tracevault.filesystem.BulkOutputStream;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.Destination;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.ToLongFunction;

/** Where a command's bytes go: a file that appears whole or not at all, or a stream. */
public sealed interface OutputTarget {
    /** Writes to a destination, and returns a count of what it wrote, such as bytes or packets. */
    interface Filler {
        long fill(Destination destination) throws IOException;
    }

    /** Runs the filler and returns its count. If {@code secret} is set, a new file is readable only by its owner. */
    long write(boolean secret, Filler filler) throws IOException;

    /** A destination that is already open, such as standard output. */
    record ToStream(Destination destination) implements OutputTarget {
        @Override
        public long write(boolean secret, Filler filler) throws IOException {
            return filler.fill(destination);
        }
    }

    /** A file, a device or a named pipe. If the input is a folder, so is the output. */
    record ToPath(Path path, boolean replace) implements OutputTarget {
        @Override
        public long write(boolean secret, Filler filler) throws IOException {
            if (Files.isDirectory(path)) {
                throw new TracevaultException(path + " is a folder; name the file to write");
            }
            if (Files.exists(path) && !Files.isRegularFile(path)) {
                try (OutputStream out = Files.newOutputStream(path, StandardOpenOption.WRITE)) {
                    return filler.fill(Destination.of(namingFailures(out)));
                }
            }
            return writeDraft(secret, (file, draftPath) -> filler.fill(file));
        }

        /**
         * Lets a library that opens files itself fill a regular local file, which only its owner can read. {@code filler}
         * is given the path of an empty draft, and returns a count.
         */
        public long writeSecretByName(ToLongFunction<Path> filler) throws IOException {
            if (Files.exists(path) && !Files.isRegularFile(path)) {
                throw new TracevaultException(path + " is not a regular file; name the file to write");
            }
            return writeDraft(true, (file, draftPath) -> filler.applyAsLong(draftPath));
        }

        private interface DraftFiller {
            long fill(Destination file, Path draftPath) throws IOException;
        }

        private long writeDraft(boolean secret, DraftFiller filler) throws IOException {
            // Follow a link, because replacing the link itself would leave the file behind it unchanged.
            try (Draft draft = Draft.of(replace && Files.exists(path) ? path.toRealPath() : path, replace)) {
                long count;
                try (FileDestination file = draft.change(() -> new FileDestination(draft.path(), path, secret))) {
                    count = filler.fill(file, draft.path());
                    file.sync();
                }
                draft.publish();
                return count;
            }
        }

        /**
         * Wraps the stream so that its failures are unchecked and name the output, and are not mistaken for failures to
         * read the input.
         */
        private OutputStream namingFailures(OutputStream out) {
            return new BulkOutputStream() {
                @Override
                public void write(byte[] bytes, int offset, int length) {
                    try {
                        out.write(bytes, offset, length);
                    } catch (IOException e) {
                        throw FileErrors.cannot("write", path, e);
                    }
                }
            };
        }
    }
}
