package dev.tracevault.cluster.spark;

import dev.tracevault.filesystem.HadoopSettings;
import java.io.Serializable;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Something that the driver hands to its tasks, such as keys, with the job's Hadoop settings. It is broadcast, so it travels
 * over Spark's encrypted RPC and appears in no setting or plan.
 */
public final class EncryptedBroadcast<T extends Serializable> implements Serializable {
    private static final long serialVersionUID = 1;

    private record Content<T extends Serializable>(T value, SerializableConfiguration hadoop) implements Serializable {}

    private final Broadcast<Content<T>> broadcast;

    public EncryptedBroadcast(SparkSession spark, T value) {
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        broadcast =
                context.broadcast(new Content<>(value, new SerializableConfiguration(context.hadoopConfiguration())));
    }

    /** In a task. */
    public T get() {
        HadoopSettings.set(broadcast.value().hadoop().value());
        return broadcast.value().value();
    }
}
