package dev.tracevault.text;

import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * A row of delimited text, or a JSON object.
 *
 * @param line the one it starts on, from 1
 * @param start the offset of its first character
 * @param end an offset after {@code start}, and no later than the next record's
 * @param names of its cells, where the record itself gives them
 * @param cells without the space around them; a missing value is empty
 */
public record TextRecord(long line, long start, long end, List<String> names, List<String> cells) {
    /** The number of cells up to the last that has a value. */
    public int width() {
        int width = cells.size();
        while (width > 0 && cells.get(width - 1).isEmpty()) {
            width--;
        }
        return width;
    }

    public long filledCells() {
        return cells.stream().filter(cell -> !cell.isEmpty()).count();
    }

    /** Unlike {@link String#strip}, this also takes the no-break spaces that come with text pasted from the web. */
    static String trim(String cell) {
        return StringUtils.strip(cell, " \t\r\n\u00a0\ufeff");
    }
}
