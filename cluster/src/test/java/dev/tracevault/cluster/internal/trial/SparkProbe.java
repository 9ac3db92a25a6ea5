package dev.tracevault.cluster.internal.trial;

import dev.tracevault.cluster.spark.EncryptedBroadcast;
import dev.tracevault.cluster.spark.SparkSessions;
import java.lang.management.ManagementFactory;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Runs a shuffle that needs a broadcast value, and prints what the executors say about themselves. */
public final class SparkProbe {
    static final String LENT = "not-for-any-file";

    private SparkProbe() {}

    public static void main(String[] arguments) {
        SparkSession spark = SparkSessions.start(arguments[0]);
        try {
            EncryptedBroadcast<String> lent = new EncryptedBroadcast<>(spark, LENT);
            JavaSparkContext.fromSparkContext(spark.sparkContext())
                    .parallelize(IntStream.range(0, 100).boxed().toList(), 10)
                    .mapToPair(number -> new Tuple2<>(
                            "lent=" + lent.get().length()
                                    + " remote=" + !SparkEnv.get().executorId().equals("driver")
                                    + " rpc=" + SparkEnv.get().securityManager().isEncryptionEnabled()
                                    + " io="
                                    + SparkEnv.get().serializerManager().encryptionEnabled()
                                    + " dumps="
                                    + !ManagementFactory.getRuntimeMXBean()
                                            .getInputArguments()
                                            .contains("-XX:+SuppressFatalErrorMessage"),
                            number))
                    .reduceByKey(Integer::sum)
                    .collectAsMap()
                    .forEach((facts, sum) -> System.out.println(facts + " sum=" + sum));
        } finally {
            spark.stop();
        }
    }
}
