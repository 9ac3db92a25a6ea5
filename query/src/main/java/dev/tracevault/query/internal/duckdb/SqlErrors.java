package dev.tracevault.query.internal.duckdb;

import dev.tracevault.model.internal.TracevaultException;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts DuckDB's errors in words for the user. */
public final class SqlErrors {
    /** DuckDB reports a failure in one of our Java functions as its whole stack trace. */
    private static final Pattern OUR_FAILURE =
            Pattern.compile(Pattern.quote(TracevaultException.class.getName()) + ": (.*?)\\R\\tat ", Pattern.DOTALL);

    private SqlErrors() {}

    static TracevaultException explain(SQLException error) {
        String message = String.valueOf(error.getMessage());
        Matcher ours = OUR_FAILURE.matcher(message);
        if (ours.find()) {
            return new TracevaultException(ours.group(1), error);
        }
        if (message.endsWith("Java heap space") || message.contains(OutOfMemoryError.class.getName())) {
            // The driver keeps only the text of an error that Java threw inside it.
            return new TracevaultException("the query ran out of Java's memory", new OutOfMemoryError(message));
        }
        if (message.startsWith("Out of Memory Error")) {
            // DuckDB's own advice is to change settings, which are locked.
            return new TracevaultException(
                    "the query needs more memory than it may have, and its data is never spilled to disk in clear;"
                            + " narrow it with --from and --to, or select fewer columns",
                    error);
        }
        return new TracevaultException(message.strip(), error);
    }

    /** For a log. All but the start of DuckDB's message may quote a protected value. */
    public static String withoutValues(Throwable failure) {
        String message = String.valueOf(failure.getMessage());
        return failure.getCause() instanceof SQLException
                ? message.split(":", 2)[0] + "; run the query with 'tracevault sql' to see more"
                : message;
    }

    /** Whether this is all that the driver says of a streamed query that fails before its first rows. */
    static boolean lacksReason(SQLException error) {
        return String.valueOf(error.getMessage()).endsWith("Invalid result set");
    }
}
