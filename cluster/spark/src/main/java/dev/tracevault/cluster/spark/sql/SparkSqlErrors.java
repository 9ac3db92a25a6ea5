package dev.tracevault.cluster.spark.sql;

import dev.tracevault.cluster.spark.SparkSessions;
import dev.tracevault.model.TracevaultException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;

/** Turns Spark's errors into messages for the user, without plans or stack traces. */
final class SparkSqlErrors {
    /**
     * The parts of a message that are removed: the error's class, its SQLSTATE, and advice to change settings, which
     * users cannot do here.
     */
    private static final Pattern CLUTTER = Pattern.compile(
            "^\\[[A-Z0-9_.]+] | SQLSTATE: \\w{5}| If necessary set \"?spark\\.sql\\.ansi\\.enabled.*?this error\\.");

    private SparkSqlErrors() {}

    static TracevaultException explain(Exception failure) {
        List<Throwable> causes = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .toList();
        if (causes.stream().anyMatch(TracevaultException.class::isInstance)) {
            return SparkSessions.explain(failure);
        }
        return causes.stream()
                .filter(cause -> cause instanceof AnalysisException
                        || (cause instanceof SparkThrowable known && known.getCondition() != null))
                .findFirst()
                .map(cause -> new TracevaultException(shortMessage(cause), failure))
                .orElseGet(() -> SparkSessions.explain(failure));
    }

    private static String shortMessage(Throwable error) {
        String message = error instanceof AnalysisException wrong
                ? wrong.getSimpleMessage()
                : String.valueOf(error.getMessage());
        return CLUTTER.matcher(message.strip().lines().findFirst().orElse(""))
                .replaceAll("")
                .replace(".; line ", "; line ");
    }
}
