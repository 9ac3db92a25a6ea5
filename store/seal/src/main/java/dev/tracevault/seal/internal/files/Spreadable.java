package dev.tracevault.seal.internal.files;

import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.KeyRing;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;

/** How one file is converted by tasks that each take a stretch of its original. */
record Spreadable(long from, long to, Work work, Finish finish) {
    /** What a task made. {@code partLengths} are empty when unsealing. */
    record Made(String piece, List<Integer> partLengths) implements Serializable {}

    /** What a task does; it travels to the task. */
    interface Work extends Serializable {
        List<Integer> convert(Path file, KeyRing keys, long from, long to, Destination out) throws IOException;
    }

    /** What the driver does once the tasks are done. */
    interface Finish {
        /** The names of the output's pieces, in order. */
        List<String> piecesOf(List<Made> made, Pieces pieces) throws IOException;
    }
}
