package dev.tracevault.model;

import java.util.Arrays;

/**
 * How a captured row's counters are shared among the clock seconds that it spans. The text has an entry for each second
 * with packets: the second, as its distance from the previous entry's; a mask of the counters that grew; and their counts.
 * A second may come twice, or out of order, where the capture's clock does. See docs/internals/formats.md.
 */
public final class SecondProfile {
    private static final int DIGIT_BITS = 5;
    private static final int MORE_DIGITS = 1 << DIGIT_BITS;
    private static final int FIRST_DIGIT = '0';
    private static final int MAX_DIGITS = 13;

    private SecondProfile() {}

    /** Gathers one row's profile. */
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

    /** Goes through the entries of one profile after another. */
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

        /** Reads what a writer has gathered so far. */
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

        /** The current entry's second since 1970. */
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
