package dev.tracevault.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the records of some text in order. */
public interface TextRecords {
    /** A cell takes many times its characters in memory. */
    int MAX_SAMPLE_CHARS = 1 << 20;

    /**
     * Returns null at the end.
     *
     * @throws BadTextException if the text is malformed; the records before it stand
     */
    @Nullable
    TextRecord next() throws IOException;

    /** The first records, or those before a failure, which whoever reads the whole text will meet again. */
    default List<TextRecord> sample(int limit) {
        List<TextRecord> records = new ArrayList<>();
        try {
            for (TextRecord record = next(); record != null && records.size() < limit; record = next()) {
                records.add(record);
                if (record.end() > MAX_SAMPLE_CHARS && records.size() > 1) {
                    break;
                }
            }
            return records;
        } catch (IOException e) {
            return records;
        }
    }
}
