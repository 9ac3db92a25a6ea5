package dev.tracevault.filesystem;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.security.AccessControlException;

/** Calls Hadoop, and turns its failures into those that {@link Files} would throw. */
final class HadoopCalls {
    interface Operation<T> {
        T run(FileSystem client, org.apache.hadoop.fs.Path path) throws IOException;
    }

    private HadoopCalls() {}

    static <T> T on(Path file, Operation<T> operation) throws IOException {
        HadoopPath path = (HadoopPath) file;
        try {
            return operation.run(path.volume().client(), path.forHadoop());
        } catch (IOException e) {
            throw translate(file, e);
        } catch (IllegalArgumentException invalidName) {
            throw translate(file, new IOException(invalidName.getMessage(), invalidName));
        }
    }

    /**
     * Lists a folder, and fails on a file. Hadoop itself lists a file as if it were a folder that holds just that file.
     */
    static FileStatus[] list(Path folder) throws IOException {
        return on(folder, (client, path) -> {
            FileStatus[] entries = client.listStatus(path);
            if (entries.length == 1
                    && entries[0]
                            .getPath()
                            .toUri()
                            .getPath()
                            .equals(path.toUri().getPath())) {
                throw new NotDirectoryException(folder.toString());
            }
            return entries;
        });
    }

    static IOException translate(Path file, IOException failure) {

        if (failure instanceof FileSystemException) {
            return failure;
        }
        String name = file.toString();
        IOException translated;
        if (failure instanceof FileNotFoundException) {
            translated = new NoSuchFileException(name);
        } else if (failure instanceof org.apache.hadoop.fs.FileAlreadyExistsException) {
            translated = new FileAlreadyExistsException(name);
        } else if (failure instanceof PathIsNotEmptyDirectoryException) {
            translated = new DirectoryNotEmptyException(name);
        } else if (failure instanceof AccessControlException) {
            translated = new AccessDeniedException(name, null, reasonOf(failure));
        } else {
            translated = new FileSystemException(name, null, reasonOf(failure));
        }
        translated.initCause(failure);
        return translated;
    }

    /** The first line of the failure's reason. The later lines are the server's stack trace. */
    static String reasonOf(IOException failure) {
        String reason = failure instanceof FileSystemException known ? known.getReason() : failure.getMessage();
        return reason == null ? failure.toString() : reason.lines().findFirst().orElse("");
    }
}
