package dev.tracevault.cluster.spark;

import dev.tracevault.filesystem.Blocks;
import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.filesystem.tasks.Tasks.Parcel;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.Partitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.LongAccumulator;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Runs tasks on Spark. */
public final class SparkTasks implements Tasks {
    private static final int MAX_REDUCERS = 64;

    /** The provider that ServiceLoader finds. */
    public static final class OnSpark implements Tasks.Provider {
        @Override
        public Tasks on(@Nullable String master) {
            return new SparkTasks(master);
        }
    }

    private record ShuffleKey(int reducer, List<Long> order) implements Comparable<ShuffleKey>, Serializable {
        @Override
        public int compareTo(ShuffleKey other) {
            int result = Integer.compare(reducer, other.reducer);
            for (int index = 0; result == 0 && index < Math.min(order.size(), other.order.size()); index++) {
                result = order.get(index).compareTo(other.order.get(index));
            }
            return result != 0 ? result : Integer.compare(order.size(), other.order.size());
        }
    }

    /** Each reducer has the partition of its number. The relay, whose number is -1, has the last partition. */
    private static final class ByReducer extends Partitioner {
        private static final long serialVersionUID = 1;

        private final int partitions;

        ByReducer(int partitions) {
            this.partitions = partitions;
        }

        @Override
        public int numPartitions() {
            return partitions;
        }

        @Override
        public int getPartition(Object key) {
            return Math.floorMod(((ShuffleKey) key).reducer(), partitions);
        }
    }

    private final @Nullable String master;
    private @Nullable SparkSession session;
    private boolean ownsSession;
    private int reducers;
    private long shuffledBytes;

    private SparkTasks(@Nullable String master) {
        this.master = master;
    }

    @Override
    public long splitBytes(Path file) throws IOException {
        return spark().sparkContext().getConf().getSizeAsBytes("spark.tracevault.splitBytes", Blocks.sizeIn(file));
    }

    @Override
    public int reducers() {
        if (reducers == 0) {
            reducers = Math.min(MAX_REDUCERS, spark().sparkContext().defaultParallelism());
        }
        return reducers;
    }

    @Override
    public <S extends Serializable, T extends Serializable, R extends Serializable> List<R> map(
            S secrets, List<T> items, Task<S, T, R> task) {
        if (items.isEmpty()) {
            return List.of();
        }
        EncryptedBroadcast<S> broadcast = new EncryptedBroadcast<>(spark(), secrets);
        return collect(oneTaskEach(items).map(item -> task.run(broadcast.get(), item)));
    }

    @Override
    public <S extends Serializable, T extends Serializable, R extends Serializable> List<R> shuffle(
            S secrets, List<T> items, Task<S, T, Parcels> mapper, @Nullable Relay relay, Reducer<S, R> reducer) {
        if (items.isEmpty()) {
            return List.of();
        }
        EncryptedBroadcast<S> broadcast = new EncryptedBroadcast<>(spark(), secrets);
        LongAccumulator written = spark().sparkContext().longAccumulator();
        int count = reducers();
        JavaRDD<Serializable> sorted = sort(
                oneTaskEach(items).flatMapToPair(item -> withShuffleKeys(mapper.run(broadcast.get(), item), written)),
                count + 1);
        JavaRDD<Serializable> direct = partitionRange(sorted, 0, count);
        List<R> results = collect(
                relay == null
                        ? direct.mapPartitions(contents -> List.of(reducer.reduce(
                                        broadcast.get(),
                                        TaskContext.getPartitionId(),
                                        contents,
                                        Collections.emptyIterator()))
                                .iterator())
                        : direct.zipPartitions(
                                sort(
                                        partitionRange(sorted, count, count + 1)
                                                .mapPartitionsToPair(
                                                        contents -> withShuffleKeys(relay.relay(contents), written)),
                                        count),
                                (contents, relayed) -> List.of(reducer.reduce(
                                                broadcast.get(), TaskContext.getPartitionId(), contents, relayed))
                                        .iterator()));
        shuffledBytes += written.sum();
        return results;
    }

    @Override
    public long shuffledBytes() {
        return shuffledBytes;
    }

    @Override
    public void close() {
        if (session != null && ownsSession) {
            session.stop();
        }
    }

    private SparkSession spark() {
        if (session == null) {
            ownsSession = SparkSession.getDefaultSession().isEmpty();
            session = SparkSessions.start(master);
        }
        return session;
    }

    private <T> JavaRDD<T> oneTaskEach(List<T> items) {
        List<Tuple2<T, Seq<String>>> placed = items.stream()
                .map(item -> new Tuple2<>(
                        item, toScala(item instanceof Located located ? located.hosts() : List.<String>of())))
                .toList();
        return JavaRDD.fromRDD(spark().sparkContext().makeRDD(toScala(placed), anyClass()), anyClass());
    }

    private static JavaRDD<Serializable> sort(JavaPairRDD<ShuffleKey, Serializable> parcels, int partitions) {
        return parcels.repartitionAndSortWithinPartitions(new ByReducer(partitions))
                .values();
    }

    private static JavaRDD<Serializable> partitionRange(JavaRDD<Serializable> all, int from, int to) {
        Function1<Object, Object> wanted =
                (Function1<Object, Object> & Serializable) partition -> (int) partition >= from && (int) partition < to;
        return JavaRDD.fromRDD(PartitionPruningRDD.create(all.rdd(), wanted), anyClass());
    }

    private static Iterator<Tuple2<ShuffleKey, Serializable>> withShuffleKeys(
            Parcels parcels, LongAccumulator written) {
        TaskMetrics metrics = TaskContext.get().taskMetrics();
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) ended -> {
            written.add(metrics.shuffleWriteMetrics().bytesWritten());
            try {
                parcels.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        return Stream.generate(() -> nextOf(parcels))
                .takeWhile(Optional::isPresent)
                .flatMap(some -> some.orElseThrow().stream())
                .map(parcel -> new Tuple2<>(new ShuffleKey(parcel.reducer(), parcel.order()), parcel.content()))
                .iterator();
    }

    private static Optional<List<Parcel>> nextOf(Parcels parcels) {
        try {
            return Optional.ofNullable(parcels.next());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static <R> List<R> collect(JavaRDD<R> results) {
        try {
            return results.collect();
        } catch (Exception e) {
            // Spark throws checked exceptions that it does not declare.
            throw SparkSessions.explain(e);
        }
    }

    private static <T> Seq<T> toScala(List<T> list) {
        return CollectionConverters.asScala(list).toList();
    }

    private static <T> ClassTag<T> anyClass() {
        return ClassTag.apply(Object.class);
    }
}
