package dev.tracevault.federation.planner;

import static java.util.Objects.requireNonNull;

import dev.tracevault.federation.plan.Expression;
import dev.tracevault.federation.plan.Plan;
import dev.tracevault.federation.plan.PseudonymKey;
import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.TableListing;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.ResultType;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** Turns Calcite's tree into a {@link Plan}. If peers cannot run some part of the query, the error names that part. */
public final class PlanBuilder {
    /** The options of a query that affect its plan. */
    public record Choices(boolean mayFetch, boolean hasTimeRange, Optional<PseudonymKey> pseudonymKey) {}

    private final RelRoot root;
    private final List<String> columnNames;
    private final Map<String, SharedTable> tables = new HashMap<>();
    private final boolean hasPseudonyms;

    PlanBuilder(RelRoot root, List<String> writtenColumns) {
        this.root = root;
        List<String> given = root.fields.rightList();
        this.columnNames = IntStream.range(0, given.size())
                .mapToObj(position -> given.get(position).startsWith("EXPR$") && given.size() == writtenColumns.size()
                        ? writtenColumns.get(position)
                        : given.get(position))
                .toList();
        findTables(root.rel);
        this.hasPseudonyms = tables.values().stream()
                .flatMap(table -> table.listings.stream())
                .anyMatch(TableListing::hasPseudonyms);
    }

    static TracevaultException unsupported(String what) {
        return new TracevaultException("federated SQL has no " + what);
    }

    public Plan build(Choices choices) {
        Sort sort = root.rel instanceof Sort top ? top : null;
        PseudonymKey key = hasPseudonyms ? choices.pseudonymKey().orElseThrow(PseudonymKey::missing) : null;
        Translation translation = new Translation(
                choices,
                new ExpressionTranslator(
                        root.rel.getCluster().getRexBuilder(),
                        key == null ? UnaryOperator.identity() : key.pseudonyms()::ofAddressesIn));
        return new Plan(
                translation.of(sort == null ? root.rel : sort.getInput()),
                sort == null
                        ? List.of()
                        : sort.getCollation().getFieldCollations().stream()
                                .map(PlanBuilder::sortKey)
                                .toList(),
                count(sort == null ? null : sort.offset, 0),
                count(sort == null ? null : sort.fetch, Long.MAX_VALUE),
                List.copyOf(root.fields.leftList()),
                columnNames,
                keyIdUnder(choices));
    }

    /** The result's columns. Peers compute with 64-bit integers and doubles, whatever width Calcite derives. */
    public List<ResultColumn> columns() {
        List<RelDataTypeField> fields = root.rel.getRowType().getFieldList();
        return ResultColumn.listOf(
                columnNames,
                root.fields.leftList().stream()
                        .map(place -> switch (fields.get(place).getType().getSqlTypeName()) {
                            case BOOLEAN -> ResultType.BOOLEAN;
                            case TINYINT, SMALLINT, INTEGER, BIGINT -> ResultType.INTEGER;
                            case DECIMAL, FLOAT, REAL, DOUBLE -> ResultType.DOUBLE;
                            case TIMESTAMP -> ResultType.TIMESTAMP;
                            default -> ResultType.TEXT;
                        })
                        .toArray(ResultType[]::new));
    }

    private String keyIdUnder(Choices choices) {
        return hasPseudonyms ? choices.pseudonymKey().orElseThrow().id() : "";
    }

    private void findTables(RelNode node) {
        if (node instanceof TableScan scan) {
            tables.put(nameOf(scan), scan.getTable().unwrapOrThrow(SharedTable.class));
        }
        node.getInputs().forEach(this::findTables);
    }

    /** Calcite replaces an input with empty VALUES when a condition rules all of its rows out. */
    private static boolean isEmpty(RelNode node) {
        return node instanceof org.apache.calcite.rel.core.Values values
                ? values.getTuples().isEmpty()
                : (node instanceof Project
                                || node instanceof Filter
                                || (node instanceof Join join && join.getJoinType() == JoinRelType.INNER))
                        && node.getInputs().stream().anyMatch(PlanBuilder::isEmpty);
    }

    private static String nameOf(TableScan scan) {
        return scan.getTable().getQualifiedName().get(0);
    }

    private static Plan.SortKey sortKey(RelFieldCollation key) {
        boolean isDescending = key.getDirection().isDescending();
        return new Plan.SortKey(
                key.getFieldIndex(),
                isDescending,
                key.nullDirection == RelFieldCollation.NullDirection.UNSPECIFIED
                        ? !isDescending
                        : key.nullDirection == RelFieldCollation.NullDirection.FIRST);
    }

    private static long count(@Nullable RexNode literal, long otherwise) {
        return literal instanceof RexLiteral number ? requireNonNull(number.getValueAs(Long.class)) : otherwise;
    }

    private static Relation.Total totalOf(AggregateCall call) {
        SqlKind kind = call.getAggregation().getKind();
        if (call.hasFilter()
                || call.getArgList().size() > 1
                || (call.isDistinct() && (kind == SqlKind.SUM || kind == SqlKind.AVG))) {
            throw unsupported(
                    call.hasFilter() ? "FILTER; use CASE" : "DISTINCT in an aggregate, but for count of one value");
        }
        return new Relation.Total(
                switch (kind) {
                    case COUNT -> call.isDistinct() ? Relation.Total.Kind.COUNT_DISTINCT : Relation.Total.Kind.COUNT;
                    case SUM, AVG, MIN, MAX -> Relation.Total.Kind.valueOf(kind.name());
                    default -> throw unsupported(call.getAggregation().getName());
                },
                call.getArgList());
    }

    private final class Translation {
        private final Choices choices;
        private final ExpressionTranslator expressions;

        Translation(Choices choices, ExpressionTranslator expressions) {
            this.choices = choices;
            this.expressions = expressions;
        }

        Relation of(RelNode node) {
            if (isEmpty(node)) {
                List<String> names = List.copyOf(node.getRowType().getFieldNames());
                return new Relation.Project(
                        new Relation.Filter(
                                new Relation.Scan(TableListing.SITES, List.of()), new Expression.Constant(false)),
                        Collections.nCopies(names.size(), new Expression.Constant(null)),
                        names);
            }
            if (node instanceof TableScan scan) {
                return scanOf(scan, scan.getRowType().getFieldNames());
            }
            if (node instanceof Filter filter) {
                return new Relation.Filter(of(filter.getInput()), expressions.of(filter.getCondition()));
            }
            if (node instanceof Project project) {
                return projectionOf(project);
            }
            if (node instanceof Join join) {
                return joinOf(join);
            }
            if (node instanceof Aggregate group && group.getGroupType() == Aggregate.Group.SIMPLE) {
                // When an aggregate needs no column, as with count(*), Calcite does not trim the scan's columns.
                boolean usesNoColumn = RelOptUtil.getAllFields(group).isEmpty();
                return new Relation.Group(
                        usesNoColumn && group.getInput() instanceof TableScan scan
                                ? scanOf(scan, List.of())
                                : of(group.getInput()),
                        group.getGroupSet().asList(),
                        group.getAggCallList().stream()
                                .map(PlanBuilder::totalOf)
                                .toList());
            }
            String name = node.getRelTypeName().replace("Logical", "").toUpperCase(Locale.ROOT);
            throw unsupported(Map.of(
                            "AGGREGATE",
                            "GROUPING SETS",
                            "SORT",
                            "ORDER BY or LIMIT in a subquery",
                            "MINUS",
                            "EXCEPT",
                            "VALUES",
                            "VALUES, or query without a table")
                    .getOrDefault(name, name));
        }

        /** A scan names only the columns that are used, as sites need not share the others. */
        private Relation projectionOf(Project project) {
            List<String> names = project.getRowType().getFieldNames();
            List<Expression> values =
                    project.getProjects().stream().map(expressions::of).toList();
            if (!(project.getInput() instanceof TableScan scan)) {
                return new Relation.Project(of(project.getInput()), values, List.copyOf(names));
            }
            List<Integer> used =
                    RelOptUtil.InputFinder.bits(project.getProjects(), null).asList();
            Relation narrow = scanOf(
                    scan,
                    used.stream().map(scan.getRowType().getFieldNames()::get).toList());
            List<Expression> moved = values.stream()
                    .map(value -> ExpressionTranslator.moved(value, used::indexOf))
                    .toList();
            return moved.equals(fields(IntStream.range(0, used.size())))
                    ? narrow
                    : new Relation.Project(narrow, moved, List.copyOf(names));
        }

        private Relation scanOf(TableScan scan, List<String> columns) {
            Map<String, ColumnType> types = requireNonNull(tables.get(nameOf(scan))).types;
            return new Relation.Scan(
                    nameOf(scan),
                    columns.stream()
                            .map(name -> new Relation.Attribute(name, requireNonNull(types.get(name))))
                            .toList());
        }

        private Relation joinOf(Join join) {
            if (join.getJoinType() != JoinRelType.INNER) {
                throw unsupported(join.getJoinType().name() + " JOIN");
            }
            JoinPlanner joinPlanner = new JoinPlanner(
                    of(join.getLeft()),
                    join.getLeft().getRowType().getFieldNames(),
                    of(join.getRight()),
                    join.getRight().getRowType().getFieldNames());
            return joinPlanner.on(
                    RelOptUtil.conjunctions(join.getCondition()).stream()
                            .map(expressions::of)
                            .toList(),
                    this::fetchable);
        }

        private Optional<SharedTable> fetchable(String name) {
            return Optional.ofNullable(tables.get(name))
                    .filter(table -> choices.mayFetch()
                            && table.publication()
                                    .filter(copy -> copy.pseudonymKeyId().equals(keyIdUnder(choices)))
                                    .isPresent())
                    .filter(table -> !choices.hasTimeRange()
                            || table.listings.stream().allMatch(TableListing::ignoresTimeRange));
        }
    }

    static List<Expression> fields(IntStream positions) {
        return positions.<Expression>mapToObj(Expression.Field::new).toList();
    }
}
