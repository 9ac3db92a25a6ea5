package dev.tracevault.vault;

import dev.tracevault.model.RowSink;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.OrcFormat;
import dev.tracevault.vault.log.Staging;
import dev.tracevault.vault.write.BatchingSink;
import dev.tracevault.vault.write.TaskWriter;
import dev.tracevault.vault.write.WriterPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A transaction's sinks, and the files that they are writing. */
final class TransactionSinks {
    private final Staging staging;
    private final OrcFormat format;
    private volatile @Nullable String sensor;

    /** The files that the sinks in use write to, by their sensor. */
    private final Map<Optional<String>, WriterPool> writers = new ConcurrentHashMap<>();

    private final Queue<BatchingSink> sinks = new ConcurrentLinkedQueue<>();
    private final List<DataFile> screened = new ArrayList<>();
    private boolean hasScreenedExports;
    private Set<Long> screenedObservers = Set.of();

    TransactionSinks(Staging staging, OrcFormat format, @Nullable String sensor) {
        this.staging = staging;
        this.format = format;
        this.sensor = sensor;
    }

    void useSensor(@Nullable String next) {
        if (!Objects.equals(sensor, next)) {
            screened.clear();
        }
        sensor = next;
    }

    RowSink newSink() {
        return newSink(sensor);
    }

    RowSink newSink(@Nullable String rowsSensor) {
        BatchingSink sink = new BatchingSink(writers.computeIfAbsent(
                Optional.ofNullable(rowsSensor), unused -> new WriterPool(staging::newDataFile, format, rowsSensor)));
        sinks.add(sink);
        return sink;
    }

    /** Returns a writer whose files the caller finishes. */
    TaskWriter newWriter(@Nullable String rowsSensor) {
        return new TaskWriter(new WriterPool(staging::newDataFile, format, rowsSensor));
    }

    /** Returns one that puts the rows of one table and day into one file with a single stripe. */
    TaskWriter newStripeWriter(@Nullable String rowsSensor) {
        return new TaskWriter(new WriterPool(staging::newDataFile, format.inSingleStripes(), rowsSensor));
    }

    /** Finishes the sinks, and returns the files that they have written. */
    List<DataFile> finish(Executor executor) {
        sinks.forEach(BatchingSink::flush);
        sinks.clear();
        List<DataFile> all = new ArrayList<>();
        writers.forEach((rowsSensor, pool) -> {
            List<DataFile> written = pool.finish(executor);
            all.addAll(written);
            // Each pool screens only its own rows. Those of two pools are safe together only if all are captured,
            // or all come from one kind of sensor's log.
            boolean suitsEarlier = screened.isEmpty()
                    || (!hasScreenedExports
                            && !pool.hasExportedFlows()
                            && screenedObservers.containsAll(pool.sensorsObservers()));
            if (suitsEarlier && !pool.mayHoldDuplicates() && rowsSensor.equals(Optional.ofNullable(sensor))) {
                screenedObservers = screened.isEmpty() ? pool.sensorsObservers() : screenedObservers;
                written.stream()
                        .filter(file -> file.table().equals(Flows.TABLE.name()))
                        .forEach(screened::add);
                hasScreenedExports = pool.hasExportedFlows();
            }
        });
        writers.clear();
        return all;
    }

    /** Finished files of flows that are known not to repeat each other. */
    List<DataFile> screened() {
        return screened;
    }

    void abort() {
        writers.values().forEach(WriterPool::abort);
    }
}
