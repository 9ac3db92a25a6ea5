package dev.tracevault.cluster.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.SqlFunctions;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.classic.SparkSession;
import scala.collection.immutable.Seq;

/**
 * DuckDB's {@code CREATE MACRO} for Spark: a call is replaced by the body, with the arguments put in. Spark's own SQL
 * functions would need declared types, and a second definition of each.
 */
record Macro(String name, List<String> parameters, String body) {
    private static final Pattern DEFINITION =
            Pattern.compile("^CREATE MACRO (\\w+)\\((.*?)\\) AS\\s(.*?);$", Pattern.MULTILINE | Pattern.DOTALL);

    private static final List<Macro> ALL = DEFINITION
            .matcher(primitives() + SqlFunctions.macros())
            .results()
            .map(match -> new Macro(match.group(1), List.of(match.group(2).split(", ")), match.group(3)))
            .toList();

    static void registerAll(SparkSession spark) {
        ParserInterface parser = spark.sessionState().sqlParser();
        for (Macro macro : ALL) {
            spark.sessionState()
                    .functionRegistry()
                    .createOrReplaceTempFunction(macro.name, arguments -> macro.expand(arguments, parser), "scala_udf");
        }
    }

    static boolean exists(String name) {
        return ALL.stream().anyMatch(macro -> macro.name.equalsIgnoreCase(name));
    }

    private Expression expand(Seq<Expression> arguments, ParserInterface parser) {
        if (arguments.length() != parameters.size()) {
            throw new TracevaultException(
                    "wrong number of arguments: write %s(%s)".formatted(name, String.join(", ", parameters)));
        }
        try {
            return fill(parser.parseExpression(StandardText.forSpark(body)), arguments);
        } catch (ParseException e) {
            throw new IllegalStateException("the macro " + name + " is not in the shared dialect", e);
        }
    }

    private Expression fill(Expression part, Seq<Expression> arguments) {
        if (part instanceof UnresolvedAttribute parameter) {
            return arguments.apply(parameters.indexOf(parameter.name()));
        }
        return part.mapChildren(child -> fill(child, arguments));
    }

    private static String primitives() {
        try (InputStream in = requireNonNull(Macro.class.getResourceAsStream("spark.sql"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
