package dev.tracevault.seal.internal.files;

import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.KeyRing;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;

/**
 * The plan for converting one file with tasks, each of which takes a byte range of the original between {@code from}
 * and {@code to}.
 */
record ConversionPlan(long from, long to, Work work, Finish finish) {
    /** The piece that a task wrote. {@code partLengths} is empty when unsealing. */
    record TaskResult(String piece, List<Integer> partLengths) implements Serializable {}

    /** Converts one byte range. It is serialised and run in a task. */
    interface Work extends Serializable {
        List<Integer> convert(Path file, KeyRing keys, long from, long to, Destination out) throws IOException;
    }

    /** What the driver does once the tasks are done. */
    interface Finish {
        /** The names of the output's pieces, in order. */
        List<String> piecesOf(List<TaskResult> results, PieceFolder pieces) throws IOException;
    }
}
