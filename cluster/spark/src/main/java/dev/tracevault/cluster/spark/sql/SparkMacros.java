package dev.tracevault.cluster.spark.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.JavaFunction;
import dev.tracevault.query.internal.Macro;
import dev.tracevault.query.internal.SqlFunctions;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.classic.SparkSession;
import scala.collection.immutable.Seq;

/**
 * Gives Spark DuckDB's kind of {@link Macro}: a call is replaced by the macro's body, with the arguments put in. Spark's own
 * SQL functions would need declared types, and so a second definition of each macro.
 */
final class SparkMacros {
    private static final List<Macro> ALL = Stream.concat(
                    Macro.parseAll(sparkOnlyMacros() + SqlFunctions.sharedMacros()).stream(),
                    Stream.of(JavaFunction.values()).map(SparkFunction::castingMacro))
            .toList();

    private SparkMacros() {}

    static void registerAll(SparkSession spark) {
        ParserInterface parser = spark.sessionState().sqlParser();
        for (Macro macro : ALL) {
            spark.sessionState()
                    .functionRegistry()
                    .createOrReplaceTempFunction(
                            macro.name(), arguments -> expand(macro, arguments, parser), "scala_udf");
        }
    }

    static boolean exists(String name) {
        return ALL.stream().anyMatch(macro -> macro.name().equalsIgnoreCase(name));
    }

    private static Expression expand(Macro macro, Seq<Expression> arguments, ParserInterface parser) {
        List<String> names = macro.argumentNames();
        if (arguments.length() != names.size()) {
            throw new TracevaultException(
                    "wrong number of arguments: write %s(%s)".formatted(macro.name(), String.join(", ", names)));
        }
        try {
            return substitute(parser.parseExpression(SparkStringLiterals.escape(macro.body())), names, arguments);
        } catch (ParseException e) {
            throw new IllegalStateException("the macro " + macro.name() + " is not in the shared dialect", e);
        }
    }

    private static Expression substitute(Expression body, List<String> names, Seq<Expression> arguments) {
        if (body instanceof UnresolvedAttribute argument) {
            return arguments.apply(names.indexOf(argument.name()));
        }
        return body.mapChildren(child -> substitute(child, names, arguments));
    }

    private static String sparkOnlyMacros() {
        try (InputStream in = requireNonNull(SparkMacros.class.getResourceAsStream("spark.sql"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
