package dev.tracevault.cluster.spark.sql;

import dev.tracevault.cluster.spark.EncryptedBroadcast;
import dev.tracevault.query.internal.FunctionContext;
import dev.tracevault.query.internal.GeoDatabases;
import dev.tracevault.query.internal.JavaFunction;
import dev.tracevault.query.internal.Macro;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.UDFRegistration;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.api.java.UDF4;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Adapts a {@link JavaFunction} to Spark, which has a separate interface for each number of arguments. Each task gets its
 * own copy of this object.
 */
final class SparkFunction
        implements UDF1<Object, Object>,
                UDF2<Object, Object, Object>,
                UDF3<Object, Object, Object, Object>,
                UDF4<Object, Object, Object, Object, Object> {
    private static final long serialVersionUID = 1;

    private final JavaFunction function;
    private final EncryptedBroadcast<GeoDatabases.Copy> geo;
    private transient @Nullable FunctionContext context;

    private SparkFunction(JavaFunction function, EncryptedBroadcast<GeoDatabases.Copy> geo) {
        this.function = function;
        this.geo = geo;
    }

    /** Registers each function under an internal name. Queries call it through its {@link #castingMacro}. */
    static void registerAll(SparkSession spark, GeoDatabases.Copy databases) {
        EncryptedBroadcast<GeoDatabases.Copy> geo = new EncryptedBroadcast<>(spark, databases);
        UDFRegistration registry = spark.udf();
        for (JavaFunction function : JavaFunction.values()) {
            SparkFunction adapter = new SparkFunction(function, geo);
            String name = internalName(function);
            DataType type = sparkType(function.resultType());
            switch (function.arguments().size()) {
                case 1 -> registry.register(name, (UDF1<?, ?>) adapter, type);
                case 2 -> registry.register(name, (UDF2<?, ?, ?>) adapter, type);
                case 3 -> registry.register(name, (UDF3<?, ?, ?, ?>) adapter, type);
                case 4 -> registry.register(name, (UDF4<?, ?, ?, ?, ?>) adapter, type);
                default -> throw new IllegalStateException(function.sqlName() + " must have from 1 to 4 arguments");
            }
        }
    }

    /** Spark does not convert the arguments of a Java function, so a macro with the function's name casts them. */
    static Macro castingMacro(JavaFunction function) {
        String call = function.arguments().stream()
                .map(argument -> "CAST(%s AS %s)"
                        .formatted(argument.name(), sparkType(argument.type()).sql()))
                .collect(Collectors.joining(", ", internalName(function) + "(", ")"));
        return new Macro(function.sqlName(), function.argumentNames(), call, function.description());
    }

    @Override
    public @Nullable Object call(@Nullable Object first) {
        return function.call(context(), first);
    }

    @Override
    public @Nullable Object call(@Nullable Object first, @Nullable Object second) {
        return function.call(context(), first, second);
    }

    @Override
    public @Nullable Object call(@Nullable Object first, @Nullable Object second, @Nullable Object third) {
        return function.call(context(), first, second, third);
    }

    @Override
    public @Nullable Object call(
            @Nullable Object first, @Nullable Object second, @Nullable Object third, @Nullable Object fourth) {
        return function.call(context(), first, second, third, fourth);
    }

    private FunctionContext context() {
        if (context == null) {
            context = new FunctionContext(() -> geo.get().open());
        }
        return context;
    }

    static String internalName(JavaFunction function) {
        return "java_" + function.sqlName();
    }

    private static DataType sparkType(JavaFunction.Type type) {
        return switch (type) {
            case BOOLEAN -> DataTypes.BooleanType;
            case BIGINT -> DataTypes.LongType;
            case DOUBLE -> DataTypes.DoubleType;
            case TEXT -> DataTypes.StringType;
        };
    }
}
