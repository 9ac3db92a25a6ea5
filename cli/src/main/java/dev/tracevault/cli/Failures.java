package dev.tracevault.cli;

import dev.tracevault.cli.output.StandardOutput;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Turns an exception into a message for the user. */
final class Failures {
    private Failures() {}

    static String describe(Throwable failure) {
        if (isOutOfMemory(failure)) {
            return MemoryBudget.describeExhaustion();
        }
        if (failure instanceof TracevaultException || failure instanceof StandardOutput.Failure) {
            return String.valueOf(failure.getMessage());
        }
        Throwable unwrapped = failure instanceof UncheckedIOException ? failure.getCause() : failure;
        if (unwrapped instanceof AccessDeniedException denied) {
            return denied.getFile() + ": permission denied";
        }
        if (unwrapped instanceof NoSuchFileException missing) {
            return missing.getFile() + ": no such file or folder";
        }
        if (unwrapped instanceof FileAlreadyExistsException existing) {
            return existing.getFile() + ": a file of that name is in the way";
        }
        if (unwrapped instanceof IOException io) {
            return String.valueOf(io.getMessage());
        }
        return "unexpected " + failure + "\nRun it again with --verbose to see where.";
    }

    private static boolean isOutOfMemory(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(OutOfMemoryError.class::isInstance);
    }

    static List<String> stackTrace(Throwable failure) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        return trace.toString().replace("\t", "    ").lines().toList();
    }
}
