package dev.tracevault.capture.packet;

import dev.tracevault.model.Source;
import java.util.Arrays;

/**
 * Notes on a batch's records other than packets. They are counted only when the batch is accepted, since a split whose
 * start was guessed wrongly is read again.
 */
public final class RecordNotes {
    private long[] offsets = new long[4];
    private String[] causes = new String[4];
    private int size;

    public void add(long offset, String cause) {
        if (size == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * size);
            causes = Arrays.copyOf(causes, 2 * size);
        }
        offsets[size] = offset;
        causes[size++] = cause;
    }

    /** Adds the notes to the source, except for records that the vault holds already. */
    public void countIn(Source source) {
        for (int index = 0; index < size; index++) {
            if (offsets[index] >= source.startOffset()) {
                source.note(causes[index]);
            }
        }
    }

    void clear() {
        size = 0;
    }
}
