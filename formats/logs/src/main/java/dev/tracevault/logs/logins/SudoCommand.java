package dev.tracevault.logs.logins;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** All that follows {@code COMMAND=} in a line of sudo's. */
record SudoCommand(String text) {
    private static final Pattern EXIT_STATUS =
            Pattern.compile("(?: ; SIGNAL=[\\w+-]+(?: ; EXIT=-?\\d+)?| ; EXIT=-?\\d+)$");

    /** Null unless it ends as {@code log_exit_status} makes it end. */
    @Nullable
    String withoutExitStatus() {
        if (!text.contains(" ; ")) {
            return null;
        }
        Matcher status = EXIT_STATUS.matcher(text);
        return status.find() ? text.substring(0, status.start()) : null;
    }
}
