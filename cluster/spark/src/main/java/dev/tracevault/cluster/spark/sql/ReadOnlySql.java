package dev.tracevault.cluster.spark.sql;

import dev.tracevault.model.TracevaultException;
import java.util.regex.Pattern;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAlias;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.CallMethodViaReflection;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.TryReflect;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.DescribeRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ScriptTransformation;
import org.apache.spark.sql.catalyst.plans.logical.ShowTables;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.command.DescribeQueryCommand;
import org.apache.spark.sql.execution.command.ExplainCommand;
import scala.Option;
import scala.runtime.BoxedUnit;

/** Plans a statement, and refuses any that could do more than read the vault. */
final class ReadOnlySql {
    /** Group 1 is the statement to be explained. */
    private static final Pattern EXPLAIN =
            Pattern.compile("(?is).*?\\bEXPLAIN\\s*(?:(?:LOGICAL|FORMATTED|EXTENDED|CODEGEN|COST)\\b)?(.*)");

    private ReadOnlySql() {}

    static Dataset<Row> plan(SparkSession spark, String standardSql) throws ParseException {
        String sql = SparkStringLiterals.escape(standardSql);
        ParserInterface parser = spark.sessionState().sqlParser();
        LogicalPlan statement = parser.parsePlan(sql);
        if (statement instanceof ShowTables
                || statement instanceof DescribeRelation
                || statement instanceof DescribeQueryCommand) {
            return Dataset.ofRows(spark, statement);
        }
        if (statement instanceof ExplainCommand) {
            query(spark, EXPLAIN.matcher(sql).replaceFirst("$1"));
            return Dataset.ofRows(spark, statement);
        }
        return query(spark, sql);
    }

    /** Spark executes a command, such as DROP, as soon as it is planned. So the SQL must first parse as a query. */
    private static Dataset<Row> query(SparkSession spark, String sql) {
        LogicalPlan parsed;
        try {
            parsed = spark.sessionState().sqlParser().parseQuery(sql);
        } catch (ParseException notAQuery) {
            throw new TracevaultException(
                    "SQL can only read a vault: use SELECT, WITH, DESCRIBE, SHOW TABLES or EXPLAIN", notAQuery);
        }
        Dataset<Row> rows = Dataset.ofRows(spark, nameMacroColumns(parsed));
        rows.queryExecution().analyzed().foreachWithSubqueries(step -> {
            if (step instanceof ScriptTransformation || step.expressions().exists(ReadOnlySql::callsJava)) {
                throw new TracevaultException("SQL can only read a vault: it cannot run programs or call Java");
            }
            return BoxedUnit.UNIT;
        });
        return rows;
    }

    private static boolean callsJava(Expression expression) {
        return expression.exists(part -> part instanceof CallMethodViaReflection || part instanceof TryReflect);
    }

    /**
     * Names each unnamed column that calls a macro as the user wrote it. Spark would use the macro's whole expanded
     * body.
     */
    private static LogicalPlan nameMacroColumns(LogicalPlan plan) {
        return plan.mapChildren(ReadOnlySql::nameMacroColumns).mapExpressions(expression -> {
            if (expression instanceof UnresolvedAlias unnamed && unnamed.child().exists(ReadOnlySql::isMacro)) {
                String name = unnamed.child().origin().context().fragment();
                return new UnresolvedAlias(unnamed.child(), Option.apply(unused -> name));
            }
            return expression;
        });
    }

    private static boolean isMacro(Expression expression) {
        return expression instanceof UnresolvedFunction call
                && SparkMacros.exists(call.nameParts().last());
    }
}
