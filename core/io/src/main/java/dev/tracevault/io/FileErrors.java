package dev.tracevault.io;

import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;

/** Turns an I/O failure into a message that names the file and the reason. */
public final class FileErrors {
    private FileErrors() {}

    /** For example {@code cannot("write", file, e)} gives "cannot write FILE: No space left on device". */
    public static TracevaultException cannot(String verb, Path file, IOException failure) {
        return new TracevaultException("cannot " + verb + " " + file + ": " + reason(failure), failure);
    }

    private static String reason(IOException failure) {
        if (failure instanceof AccessDeniedException denied) {
            return denied.getReason() == null ? "permission denied" : "permission denied (" + denied.getReason() + ")";
        }
        // The message of these exceptions is only a path, so the reason must come from their type.
        if (failure instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (failure instanceof NotDirectoryException || failure instanceof FileAlreadyExistsException) {
            return "another file is in the way at " + failure.getMessage();
        }
        String reason = failure instanceof FileSystemException known ? known.getReason() : failure.getMessage();
        return reason == null ? failure.toString() : reason;
    }
}
