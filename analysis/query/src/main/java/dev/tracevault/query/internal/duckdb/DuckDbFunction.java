package dev.tracevault.query.internal.duckdb;

import dev.tracevault.query.internal.FunctionContext;
import dev.tracevault.query.internal.GeoDatabases;
import dev.tracevault.query.internal.JavaFunction;
import java.sql.Connection;
import java.sql.SQLException;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunction;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** Adapts a {@link JavaFunction} to DuckDB, which calls it from many threads, with a chunk of rows at a time. */
final class DuckDbFunction implements DuckDBScalarFunction {
    private final JavaFunction function;
    private final GeoDatabases geo;

    private DuckDbFunction(JavaFunction function, GeoDatabases geo) {
        this.function = function;
        this.geo = geo;
    }

    static void registerAll(Connection connection, GeoDatabases geo) throws SQLException {
        for (JavaFunction function : JavaFunction.values()) {
            try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
                for (JavaFunction.Argument argument : function.arguments()) {
                    builder.withParameter(duckDbType(argument.type()));
                }
                builder.withName(function.sqlName())
                        .withReturnType(duckDbType(function.resultType()))
                        .withVectorizedFunction(new DuckDbFunction(function, geo))
                        .register(connection);
            }
        }
    }

    @Override
    public void apply(DuckDBDataChunkReader chunk, DuckDBWritableVector output) {
        FunctionContext context = new FunctionContext(() -> geo);
        int count = function.arguments().size();
        JavaFunction.Type[] types = new JavaFunction.Type[count];
        DuckDBReadableVector[] inputs = new DuckDBReadableVector[count];
        for (int index = 0; index < count; index++) {
            types[index] = function.arguments().get(index).type();
            inputs[index] = chunk.vector(index);
        }
        int rows = Math.toIntExact(chunk.rowCount());
        // Strings are collected and set together, which takes one native call instead of one for each row.
        boolean returnsText = function.resultType() == JavaFunction.Type.TEXT;
        @Nullable String[] texts = new String[returnsText ? rows : 0];
        @Nullable Object[] values = new Object[count];
        for (int row = 0; row < rows; row++) {
            for (int index = 0; index < count; index++) {
                values[index] = read(inputs[index], types[index], row);
            }
            Object result = function.call(context, values);
            if (returnsText) {
                texts[row] = (String) result;
            } else {
                writeFixedWidth(output, row, result);
            }
        }
        if (returnsText) {
            output.setStrings(0, texts);
        }
    }

    private static @Nullable Object read(DuckDBReadableVector input, JavaFunction.Type type, int row) {
        return switch (type) {
            case BOOLEAN -> input.isNull(row) ? null : input.getBoolean(row);
            case BIGINT -> input.isNull(row) ? null : input.getLong(row);
            case DOUBLE -> input.isNull(row) ? null : input.getDouble(row);
            case TEXT -> input.getString(row);
        };
    }

    private static void writeFixedWidth(DuckDBWritableVector output, int row, @Nullable Object result) {
        if (result == null) {
            output.setNull(row);
        } else if (result instanceof Boolean truth) {
            output.setBoolean(row, truth);
        } else if (result instanceof Long number) {
            output.setLong(row, number);
        } else {
            output.setDouble(row, (Double) result);
        }
    }

    private static DuckDBColumnType duckDbType(JavaFunction.Type type) {
        return switch (type) {
            case BOOLEAN -> DuckDBColumnType.BOOLEAN;
            case BIGINT -> DuckDBColumnType.BIGINT;
            case DOUBLE -> DuckDBColumnType.DOUBLE;
            case TEXT -> DuckDBColumnType.VARCHAR;
        };
    }
}
