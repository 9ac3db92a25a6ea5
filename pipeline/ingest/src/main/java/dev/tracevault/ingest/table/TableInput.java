package dev.tracevault.ingest.table;

import dev.tracevault.ingest.commit.KnownSource;
import dev.tracevault.ingest.input.Input;
import java.io.IOException;
import java.util.Arrays;

/** A file of a reference table, with its whole content. */
final class TableInput {
    final Input input;
    final byte[] content;
    final TableFile file;

    TableInput(Input input, byte[] content, TableFile file) {
        this.input = input;
        this.content = content;
        this.file = file;
    }

    /** Counts the rows that an earlier, shorter version of the file had too. */
    long rowsSharedWith(KnownSource earlier) throws IOException {
        return file.rowsSharedWith(Arrays.copyOf(content, (int) earlier.size()));
    }
}
