package dev.tracevault.logs.records;

import dev.tracevault.logs.format.Meaning;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a log's header lines have said about the records below them. It is immutable. */
public interface Heading {

    RecordFormat format();

    /** Reads a record, as the methods of {@link RecordFormat} do. */
    @Nullable
    Meaning read(String line);

    /** The lines that give this heading again when they are read. */
    List<String> lines();
}
