package dev.tracevault.model;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * A captured row's counters for each clock second that the row spans, encoded as text. Each second with packets has one
 * entry: the distance in seconds from the previous entry, a bit mask of the counters that grew, and their counts. A
 * second may appear twice, or out of order, if the capture's clock stepped back. See docs/internals/formats.md.
 */
public final class SecondProfile {
    private static final int DIGIT_BITS = 5;
    private static final int MORE_DIGITS = 1 << DIGIT_BITS;
    private static final int FIRST_DIGIT = '0';
    private static final int MAX_DIGITS = 13;

    private SecondProfile() {}

    /** Builds one row's profile. */
    public static final class Writer {
        private byte[] text = new byte[32];
        private int length;
        private long previousSecond;

        /** Adds what was counted in one second since 1970. The counts are in the order of the table's counters. */
        public void add(long second, long[] counts) {
            long mask = 0;
            for (int counter = 0; counter < counts.length; counter++) {
                mask |= counts[counter] == 0 ? 0 : 1L << counter;
            }
            if (mask == 0) {
                return;
            }
            long step = second - previousSecond;
            previousSecond = second;
            put((step << 1) ^ (step >> 63));
            put(mask);
            for (long count : counts) {
                if (count != 0) {
                    put(count);
                }
            }
        }

        public int lengthBytes() {
            return length;
        }

        public void writeTo(RowWriter row, Column column) {
            row.setUtf8(column, text, 0, length);
        }

        public String text() {
            return new String(text, 0, length, StandardCharsets.US_ASCII);
        }

        public void clear() {
            length = 0;
            previousSecond = 0;
        }

        private void put(long number) {
            if (text.length - length < MAX_DIGITS) {
                text = Arrays.copyOf(text, 2 * text.length);
            }
            long rest = number;
            for (; rest >>> DIGIT_BITS != 0; rest >>>= DIGIT_BITS) {
                text[length++] = (byte) (FIRST_DIGIT + (MORE_DIGITS | (rest & (MORE_DIGITS - 1))));
            }
            text[length++] = (byte) (FIRST_DIGIT + rest);
        }
    }

    /** Reads the entries of a profile. It can be reused for any number of profiles. */
    public static final class Reader {
        private byte[] text = new byte[0];
        private int position;
        private int end;
        private long second;

        public void wrap(byte[] text, int start, int length) {
            this.text = text;
            this.position = start;
            this.end = start + length;
            this.second = 0;
        }

        /** Starts reading the entries that a writer holds so far. */
        public void wrap(Writer writer) {
            wrap(writer.text, 0, writer.length);
        }

        /** Moves to the next entry, if there is one, and fills {@code counts} from it. */
        public boolean next(long[] counts) {
            if (position >= end) {
                return false;
            }
            long step = take();
            second += (step >>> 1) ^ -(step & 1);
            long mask = take();
            for (int counter = 0; counter < counts.length; counter++) {
                counts[counter] = ((mask >>> counter) & 1) == 0 ? 0 : take();
            }
            return true;
        }

        /** The current entry's time, in seconds since 1970. */
        public long second() {
            return second;
        }

        private long take() {
            long number = 0;
            int digit = MORE_DIGITS;
            for (int shift = 0; (digit & MORE_DIGITS) != 0 && position < end; shift += DIGIT_BITS) {
                digit = text[position++] - FIRST_DIGIT;
                number |= (long) (digit & (MORE_DIGITS - 1)) << shift;
            }
            return number;
        }
    }
}
