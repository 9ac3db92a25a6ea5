package dev.tracevault.ingest.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.List;

/**
 * Leaves out pipes that hold nothing. A scheduled command that feeds a pipe often has no new data, and that is no
 * error.
 */
public final class EmptyPipes {
    private EmptyPipes() {}

    public static List<Input> excludedFrom(List<Input> inputs) {
        return inputs.stream().filter(input -> !isEmptyPipe(input)).toList();
    }

    /** Whether content with this head has only blank lines and journalctl's markers, such as {@code -- No entries --}. */
    public static boolean holdsNothing(byte[] head) {
        return head.length < Input.HEAD_BYTES
                && new String(head, ISO_8859_1)
                        .lines()
                        .map(String::strip)
                        .allMatch(line -> line.isEmpty() || line.matches("-- (.* --|cursor: \\S+)"));
    }

    private static boolean isEmptyPipe(Input input) {
        try {
            return !input.isRepeatable() && holdsNothing(input.head());
        } catch (IOException | OversizeException e) {
            return false; // Its reader meets the same failure, and reports it.
        }
    }
}
