package dev.tracevault.query.internal.duckdb;

import dev.tracevault.query.internal.AddressFunctions;
import dev.tracevault.query.internal.GeoDatabases;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** Gives DuckDB the {@link AddressFunctions}. */
final class DuckDbAddressFunctions {
    private final GeoDatabases geo;

    DuckDbAddressFunctions(GeoDatabases geo) {
        this.geo = geo;
    }

    void register(Connection connection) throws SQLException {
        try (DuckDBScalarFunctionBuilder inSubnet = DuckDBFunctions.scalarFunction();
                DuckDBScalarFunctionBuilder subnet = DuckDBFunctions.scalarFunction();
                DuckDBScalarFunctionBuilder country = DuckDBFunctions.scalarFunction();
                DuckDBScalarFunctionBuilder asn = DuckDBFunctions.scalarFunction();
                DuckDBScalarFunctionBuilder tryAsn = DuckDBFunctions.scalarFunction()) {
            tryAsn.withName("try_asn")
                    .withParameters(String.class)
                    .withReturnType(Long.class)
                    .withVectorizedFunction((arguments, result) ->
                            lookUp(arguments, new AddressFunctions(geo)::tryAsn, result, result::setLong))
                    .register(connection);
            country.withName("geo_country")
                    .withParameters(String.class)
                    .withReturnType(String.class)
                    .withVectorizedFunction((arguments, result) ->
                            lookUp(arguments, new AddressFunctions(geo)::geoCountry, result, result::setString))
                    .register(connection);
            asn.withName("asn")
                    .withParameters(String.class)
                    .withReturnType(Long.class)
                    .withVectorizedFunction((arguments, result) ->
                            lookUp(arguments, new AddressFunctions(geo)::asn, result, result::setLong))
                    .register(connection);
            inSubnet.withName("in_subnet")
                    .withParameters(String.class, String.class)
                    .withReturnType(Boolean.class)
                    .withVectorizedFunction(this::inSubnet)
                    .register(connection);
            subnet.withName("subnet")
                    .withParameters(String.class, Long.class, Long.class)
                    .withReturnType(String.class)
                    .withVectorizedFunction(this::subnet)
                    .register(connection);
        }
    }

    private void inSubnet(DuckDBDataChunkReader arguments, DuckDBWritableVector result) {
        AddressFunctions functions = new AddressFunctions(geo);
        DuckDBReadableVector addresses = arguments.vector(0);
        DuckDBReadableVector cidrs = arguments.vector(1);
        for (int row = 0; row < arguments.rowCount(); row++) {
            Boolean inside = functions.inSubnet(addresses.getString(row), cidrs.getString(row));
            if (inside == null) {
                result.setNull(row);
            } else {
                result.setBoolean(row, inside);
            }
        }
    }

    private void subnet(DuckDBDataChunkReader arguments, DuckDBWritableVector result) {
        AddressFunctions functions = new AddressFunctions(geo);
        DuckDBReadableVector addresses = arguments.vector(0);
        DuckDBReadableVector v4Bits = arguments.vector(1);
        DuckDBReadableVector v6Bits = arguments.vector(2);
        String[] subnets = new String[Math.toIntExact(arguments.rowCount())];
        for (int row = 0; row < subnets.length; row++) {
            if (!v4Bits.isNull(row) && !v6Bits.isNull(row)) {
                subnets[row] = functions.subnet(addresses.getString(row), v4Bits.getLong(row), v6Bits.getLong(row));
            }
        }
        result.setStrings(0, subnets);
    }

    private static <T> void lookUp(
            DuckDBDataChunkReader arguments,
            Function<@Nullable String, @Nullable T> function,
            DuckDBWritableVector result,
            BiConsumer<Long, T> setter) {
        DuckDBReadableVector addresses = arguments.vector(0);
        for (int row = 0; row < arguments.rowCount(); row++) {
            T answer = function.apply(addresses.getString(row));
            if (answer == null) {
                result.setNull(row);
            } else {
                setter.accept((long) row, answer);
            }
        }
    }
}
