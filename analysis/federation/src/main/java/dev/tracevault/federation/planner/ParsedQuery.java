package dev.tracevault.federation.planner;

import dev.tracevault.federation.plan.TableListing;
import dev.tracevault.model.TracevaultException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.jspecify.annotations.Nullable;

/**
 * A query that is parsed but not yet planned. The caller looks its {@link #tables} up in the catalog, and then calls
 * {@link #resolve}.
 */
public final class ParsedQuery {
    private static final int MAX_LENGTH = 100_000;

    private static final Pattern UNKNOWN_FUNCTION = Pattern.compile("No match found for function signature ([^(]+)");
    private static final Pattern GROUP_BY_ALL = Pattern.compile("(?i)\\bGROUP\\s+BY\\s+ALL\\b");

    private final SqlNode query;
    private final boolean isExplain;

    private ParsedQuery(SqlNode query, boolean isExplain) {
        this.query = query;
        this.isExplain = isExplain;
    }

    public static ParsedQuery parse(String sql) {
        if (sql.length() > MAX_LENGTH) {
            throw new TracevaultException("a federated query may have at most " + MAX_LENGTH + " characters");
        }
        String text = sql.strip().replaceFirst(";$", "");
        String withoutExplain = text.replaceFirst("(?i)^EXPLAIN\\s", "");
        try {
            SqlNode query = SqlParser.create(withoutExplain, Dialect.PARSER).parseQuery();
            if (!query.isA(SqlKind.QUERY)) {
                throw PlanBuilder.unsupported(query.getKind().sql);
            }
            return new ParsedQuery(query, !withoutExplain.equals(text));
        } catch (SqlParseException e) {
            if (GROUP_BY_ALL.matcher(text).find()) {
                throw PlanBuilder.unsupported("GROUP BY ALL");
            }
            throw new TracevaultException(
                    "cannot parse the query: "
                            + String.valueOf(e.getMessage()).lines().findFirst().orElse(""),
                    e);
        }
    }

    public boolean isExplain() {
        return isExplain;
    }

    /** The names of the tables that the query reads. */
    public Set<String> tables() {
        Set<String> names = new TreeSet<>();
        Set<String> defined = new HashSet<>();
        query.accept(new SqlBasicVisitor<@Nullable Boolean>() {
            @Override
            public @Nullable Boolean visit(SqlCall call) {
                if (call instanceof SqlSelect select) {
                    addTables(select.getFrom(), names);
                } else if (call instanceof SqlWithItem item) {
                    addTables(item.name, defined);
                }
                return super.visit(call);
            }
        });
        names.removeAll(defined);
        return names;
    }

    /**
     * The select list's items as SQL text. They name the columns that have no alias, which Calcite would call EXPR$0
     * and so on.
     */
    private List<String> writtenColumns() {
        SqlNode inner = query instanceof SqlOrderBy ordered ? ordered.query : query;
        return (inner instanceof SqlWith with ? with.body : inner) instanceof SqlSelect select
                ? select.getSelectList().stream()
                        .map(item -> String.valueOf(item).replace("`", "").toLowerCase(Locale.ROOT))
                        .toList()
                : List.of();
    }

    private static void addTables(@Nullable SqlNode from, Set<String> names) {
        if (from instanceof SqlIdentifier name) {
            names.add(name.toString().toLowerCase(Locale.ROOT));
        } else if (from instanceof SqlJoin join) {
            addTables(join.getLeft(), names);
            addTables(join.getRight(), names);
        } else if (from instanceof SqlCall alias && alias.getKind() == SqlKind.AS) {
            addTables(alias.operand(0), names);
        }
    }

    /** Validates the query against the catalog. Call this only once, because validation rewrites the query. */
    public PlanBuilder resolve(List<TableListing> catalog) {
        CalciteSchema schema = CalciteSchema.createRootSchema(false, false);
        catalog.stream()
                .collect(Collectors.groupingBy(TableListing::table))
                .forEach((name, listings) -> schema.add(name, new SharedTable(listings)));
        RelDataTypeFactory types = Dialect.newTypes();
        CalciteCatalogReader reader = new CalciteCatalogReader(
                schema,
                List.of(),
                types,
                CalciteConnectionConfig.DEFAULT.set(CalciteConnectionProperty.CASE_SENSITIVE, "false"));
        HepPlanner pushDown = new HepPlanner(HepProgram.builder()
                .addRuleCollection(List.of(CoreRules.FILTER_INTO_JOIN, CoreRules.JOIN_CONDITION_PUSH))
                .build());
        SqlToRelConverter converter = new SqlToRelConverter(
                null,
                SqlValidatorUtil.newValidator(Dialect.OPERATORS, reader, types, Dialect.VALIDATOR),
                reader,
                RelOptCluster.create(pushDown, new RexBuilder(types)),
                StandardConvertletTable.INSTANCE,
                SqlToRelConverter.config()
                        .withTrimUnusedFields(true)
                        .withInSubQueryThreshold(Integer.MAX_VALUE)
                        .addRelBuilderConfigTransform(
                                builder -> builder.withSimplify(false).withSimplifyLimit(false)));
        try {
            List<String> written = writtenColumns();
            RelRoot root = converter.convertQuery(query, true, true);
            pushDown.setRoot(root.rel);
            RelNode trimmed = converter.trimUnusedFields(true, pushDown.findBestExp());
            return new PlanBuilder(root.withRel(trimmed), written);
        } catch (CalciteException e) {
            String message = String.valueOf(e.getMessage());
            Matcher function = UNKNOWN_FUNCTION.matcher(message);
            if (function.find()) {
                throw PlanBuilder.unsupported(function.group(1) + " for these arguments");
            }
            throw new TracevaultException(
                    message
                            + (message.contains("not found")
                                    ? "; a query sees only the tables and columns that sites share"
                                    : ""),
                    e);
        }
    }
}
