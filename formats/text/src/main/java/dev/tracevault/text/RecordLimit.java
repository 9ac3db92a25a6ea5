package dev.tracevault.text;

import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;

/** Stops a parser whose record never ends, as after a stray quote, before it has filled the heap. */
final class RecordLimit extends FilterReader {
    private static final int MAX_CHARS = 1 << 20;

    /** What the parser may have read beyond the record. */
    private static final int READ_AHEAD_CHARS = 16 << 10;

    private long line;
    private long chars;

    RecordLimit(Reader text) {
        super(text);
    }

    void beginRecord(long firstLine) {
        line = firstLine;
        chars = 0;
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        if (chars > MAX_CHARS + READ_AHEAD_CHARS) {
            throw new BadTextException("the record at line " + line
                    + " is longer than the limit of 1,048,576 characters; is a closing quote missing?");
        }
        int count = super.read(into, offset, length);
        chars += count;
        return count;
    }
}
