package dev.tracevault.filesystem;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** A request to write a file failed in a way that does not tell whether the store carried it out. */
public final class UnconfirmedWriteException extends FileSystemException {
    private static final long serialVersionUID = 1;

    UnconfirmedWriteException(Path file, IOException failure) {
        super(file.toString(), null, HadoopCalls.reasonOf(failure));
        initCause(failure);
    }
}
