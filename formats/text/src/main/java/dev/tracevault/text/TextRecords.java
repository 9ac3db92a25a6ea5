package dev.tracevault.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the records of some text in order. */
public interface TextRecords {
    /** A sample is limited because a cell takes many times its length in memory. */
    int MAX_SAMPLE_CHARS = 1 << 20;

    /**
     * Returns null at the end.
     *
     * @throws BadTextException if the text is malformed; the records before it stand
     */
    @Nullable
    TextRecord next() throws IOException;

    /**
     * Returns the first records. If the text is malformed it returns those before the fault, which a full read will
     * report.
     */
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
