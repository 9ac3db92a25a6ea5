package dev.tracevault.cluster.spark;

import dev.tracevault.filesystem.HadoopSettings;
import java.io.Serializable;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Sends a value, such as keys, from the driver to its tasks, together with the job's Hadoop settings. A broadcast
 * travels over Spark's encrypted RPC, and appears in no setting or query plan.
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

    /** Returns the value in a task, and makes the job's Hadoop settings this process's own. */
    public T get() {
        HadoopSettings.set(broadcast.value().hadoop().value());
        return broadcast.value().value();
    }
}
