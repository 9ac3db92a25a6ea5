package dev.tracevault.federation.planner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.avatica.util.Quoting;
import org.apache.calcite.config.NullCollation;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlValidator;

/** Sets Calcite up to read SQL as the local engine does. */
final class Dialect {
    static final int TIME_DIGITS = 6;

    /** Babel reserves few words, so a column may be called method or day. */
    static final SqlParser.Config PARSER = SqlParser.config()
            .withParserFactory(SqlBabelParserImpl.FACTORY)
            .withConformance(SqlConformanceEnum.BABEL)
            .withQuoting(Quoting.DOUBLE_QUOTE)
            .withUnquotedCasing(Casing.UNCHANGED)
            .withCaseSensitive(false);

    static final SqlValidator.Config VALIDATOR = SqlValidator.Config.DEFAULT
            .withConformance(SqlConformanceEnum.LENIENT)
            .withDefaultNullCollation(NullCollation.LOW)
            .withIdentifierExpansion(true);

    static final SqlOperatorTable OPERATORS = SqlOperatorTables.chain(
            SqlStdOperatorTable.instance(),
            SqlOperatorTables.of(
                    SqlBasicFunction.create("LENGTH", ReturnTypes.BIGINT_NULLABLE, OperandTypes.CHARACTER),
                    SqlBasicFunction.create(
                            "IN_SUBNET", ReturnTypes.BOOLEAN_FORCE_NULLABLE, OperandTypes.STRING_STRING),
                    SqlBasicFunction.create(
                            "SUBNET", ReturnTypes.VARCHAR_FORCE_NULLABLE, OperandTypes.STRING_INTEGER_INTEGER),
                    SqlBasicFunction.create(
                            "BUCKET",
                            ReturnTypes.ARG0_NULLABLE,
                            OperandTypes.family(SqlTypeFamily.TIMESTAMP, SqlTypeFamily.NUMERIC))));

    private Dialect() {}

    static RelDataTypeFactory newTypes() {
        return new SqlTypeFactoryImpl(new Arithmetic()) {
            @Override
            public Charset getDefaultCharset() {
                return UTF_8;
            }
        };
    }

    /** Makes division and AVG return doubles, gives timestamps microseconds, and stops text from being padded. */
    private static final class Arithmetic extends RelDataTypeSystemImpl {
        @Override
        public RelDataType deriveDecimalDivideType(
                RelDataTypeFactory types, RelDataType dividend, RelDataType divisor) {
            return nullable(types, SqlTypeName.DOUBLE);
        }

        @Override
        public RelDataType deriveAvgAggType(RelDataTypeFactory types, RelDataType argument) {
            return nullable(types, SqlTypeName.DOUBLE);
        }

        @Override
        public RelDataType deriveSumType(RelDataTypeFactory types, RelDataType argument) {
            return types.createTypeWithNullability(
                    types.createSqlType(SqlTypeUtil.isIntType(argument) ? SqlTypeName.BIGINT : SqlTypeName.DOUBLE),
                    argument.isNullable());
        }

        @Override
        public int getMaxPrecision(SqlTypeName type) {
            return type == SqlTypeName.TIMESTAMP ? TIME_DIGITS : super.getMaxPrecision(type);
        }

        @Override
        public boolean shouldConvertRaggedUnionTypesToVarying() {
            return true;
        }

        private static RelDataType nullable(RelDataTypeFactory types, SqlTypeName name) {
            return types.createTypeWithNullability(types.createSqlType(name), true);
        }
    }
}
