package dev.tracevault.collector.receive;

import dev.tracevault.ingest.input.ChunkSum;

/**
 * How far a log has been read, with checksums that find it again under any name, copied or compressed.
 *
 * @param firstLineSum recognises a copy that is too short for the other two checksums
 * @param headSum covers the first {@link #SUMMED_BYTES} that were read
 * @param tailSum covers the last bytes that were read, and tells apart logs that begin alike
 */
record LogPosition(long offset, long firstLineSum, long headSum, long tailSum) {
    static final int SUMMED_BYTES = 1024;

    /** The offset of a log that is passed over whole, without finding its length. */
    static final long END = Long.MAX_VALUE;

    static LogPosition of(long offset, byte[] head, byte[] tail) {
        int headLength = (int) Math.min(head.length, offset);
        return new LogPosition(offset, sumOfFirstLine(head, headLength), ChunkSum.of(head, 0, headLength), sumOf(tail));
    }

    boolean beginsWith(byte[] head) {
        int length = (int) Math.min(SUMMED_BYTES, offset);
        return head.length >= length
                ? ChunkSum.of(head, 0, length) == headSum
                : sumOfFirstLine(head, head.length) == firstLineSum;
    }

    boolean endsWith(byte[] tail) {
        return sumOf(tail) == tailSum;
    }

    private static long sumOf(byte[] bytes) {
        return ChunkSum.of(bytes, 0, bytes.length);
    }

    private static long sumOfFirstLine(byte[] head, int length) {
        int end = 0;
        while (end < length && head[end] != '\n') {
            end++;
        }
        return ChunkSum.of(head, 0, end);
    }
}
