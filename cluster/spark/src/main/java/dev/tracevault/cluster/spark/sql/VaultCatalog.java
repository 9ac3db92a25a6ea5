package dev.tracevault.cluster.spark.sql;

import static java.util.Objects.requireNonNull;

import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives a Spark session the tables of its running query's snapshot. Spark creates one for each session, from the class
 * name in its settings.
 */
public final class VaultCatalog implements TableCatalog, FunctionCatalog {
    static final String NAME = "vault";

    private volatile @Nullable SparkScans scans;

    static VaultCatalog of(SparkSession spark) {
        return (VaultCatalog) spark.sessionState().catalogManager().catalog(NAME);
    }

    void useScans(SparkScans scans) {
        this.scans = scans;
    }

    @Override
    public void initialize(String name, CaseInsensitiveStringMap options) {}

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Identifier[] listTables(String[] namespace) {
        return requireNonNull(scans).planner().views().plain().stream()
                .map(view -> Identifier.of(defaultNamespace(), view.shown().name()))
                .toArray(Identifier[]::new);
    }

    @Override
    public Table loadTable(Identifier name) throws NoSuchTableException {
        SparkScans query = requireNonNull(scans);
        return query.planner()
                .views()
                .find(String.join(".", name.namespace()), name.name())
                .map(view -> new VaultTable(view, query))
                .orElseThrow(() -> new NoSuchTableException(name));
    }

    /**
     * Finds nothing, as our functions are registered with the session. Spark asks the catalog last, and its error names
     * the unknown function only if the catalog is a {@link FunctionCatalog}.
     */
    @Override
    public UnboundFunction loadFunction(Identifier name) throws NoSuchFunctionException {
        throw new NoSuchFunctionException(name);
    }

    @Override
    public Identifier[] listFunctions(String[] namespace) {
        return new Identifier[0];
    }

    @Override
    public Table alterTable(Identifier name, TableChange... changes) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean dropTable(Identifier name) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void renameTable(Identifier from, Identifier to) {
        throw new UnsupportedOperationException();
    }
}
