package dev.tracevault.testing.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Runs each line of standard input as a statement, and answers with one line: its rows, or its failure's causes. */
public final class SparkSqlMain {
    private SparkSqlMain() {}

    public static void main(String[] arguments) throws IOException {
        BufferedReader statements = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        PrintStream answers = new PrintStream(System.out, true, UTF_8);
        try (SparkSession spark = SparkSession.builder().enableHiveSupport().getOrCreate()) {
            statements.lines().forEach(statement -> answers.println("answer: " + run(spark, statement)));
        }
    }

    private static String run(SparkSession spark, String statement) {
        try {
            return spark.sql(statement).collectAsList().stream()
                    .map(row -> row.mkString(" "))
                    .collect(Collectors.joining("; "));
        } catch (Exception e) {
            return Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                    .map(cause -> String.valueOf(cause).replace('\n', ' '))
                    .collect(Collectors.joining(" / ", "FAILED ", ""));
        }
    }
}
