package dev.tracevault.cluster.spark.sql;

import dev.tracevault.model.Table;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.Explanation;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.ScopeComment;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.policy.ColumnPolicy;
import dev.tracevault.vault.view.Views;
import java.util.List;
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;

/** Runs queries on Spark. */
final class SparkEngine implements Engine {
    private final Vault vault;
    private final SparkSession spark;
    private final Runnable release;
    private volatile @Nullable SparkQuery running;

    SparkEngine(Vault vault, SparkSession spark, Runnable release) {
        this.vault = vault;
        this.spark = spark;
        this.release = release;
    }

    @Override
    public QueryResult query(String sql, TimeRange range) {
        cancel();
        SparkScans scans = new SparkScans(spark, vault, ScopeComment.read(sql, range));
        SparkQuery query = new SparkQuery(spark, scans);
        running = query;
        query.start(sql);
        return Explanation.queryIn(sql).isPresent() ? Explanation.of(query, scans::describe) : query;
    }

    @Override
    public List<Table> tables() {
        return Views.shownFor(vault.snapshot());
    }

    @Override
    public ColumnPolicy policy() {
        return vault.policy();
    }

    @Override
    public void cancel() {
        SparkQuery query = running;
        if (query != null) {
            query.close();
        }
    }

    @Override
    public double progress() {
        SparkQuery query = running;
        return query == null ? 0 : query.progress();
    }

    @Override
    public void close() {
        cancel();
        release.run();
    }
}
