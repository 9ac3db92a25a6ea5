package dev.tracevault.vault.file;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.model.TracevaultException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;

/** Makes a {@link CheckedFile} thread-safe, and names the file in failures. */
public record CheckedBytes(Path path, RandomInput input, CheckedFile checked) implements RandomInput {
    @Override
    public long size() {
        return checked.size();
    }

    @Override
    public synchronized void readFully(long position, byte[] into, int offset, int length) throws IOException {
        if (length > size() - position) {
            throw new EOFException();
        }
        try {
            for (int done = 0; done < length; ) {
                done += checked.read(position + done, into, offset + done, length - done);
            }
        } catch (IOException | TracevaultException e) {
            throw FileReader.unreadable(path, e);
        }
    }

    @Override
    public void close() throws IOException {
        input.close();
    }
}
