package dev.tracevault.keys.internal.master;

import static java.util.Objects.requireNonNullElse;

import java.net.UnknownHostException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds the real cause of a failure in the nested exceptions that KMS clients throw. */
final class Causes {
    private Causes() {}

    /** The failure and its causes, outermost first. */
    static List<Throwable> chain(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    }

    /** The innermost cause in a few words, such as "Connection refused". */
    static String summary(Throwable failure) {
        List<Throwable> chain = chain(failure);
        Throwable root = chain.get(chain.size() - 1);
        if (root instanceof UnknownHostException) {
            return "unknown host " + root.getMessage();
        }
        return firstLine(requireNonNullElse(root.getMessage(), root.getClass().getSimpleName()));
    }

    static String firstLine(String text) {
        return text.lines().findFirst().orElse("").strip();
    }

    /** Attaches the library's exception as the cause, which {@code --verbose} prints. */
    static KeyUnavailableException attach(KeyUnavailableException explained, Throwable cause) {
        explained.initCause(cause);
        return explained;
    }
}
