package dev.tracevault.cluster.spark.sql;

import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Stripe;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.connector.read.InputPartition;

/**
 * Divides stripes among tasks, in order, so that small files share a task and large files are split. It counts the size
 * of the decoded columns, because all of a task's rows may be sent to the driver at once.
 *
 * @param openCostBytes the cost of opening a stripe, as the number of bytes that could be read in that time
 */
record TaskPacker(long maxTaskBytes, long openCostBytes, int cores) {

    record Task(List<Stripe> stripes) implements InputPartition {}

    List<Task> pack(List<Stripe> stripes, int bytesPerRow) {
        long totalBytes = stripes.stream()
                .mapToLong(stripe -> stripeBytes(stripe.file(), bytesPerRow))
                .sum();
        long taskBytes = Math.min(maxTaskBytes, (totalBytes + cores - 1) / cores);
        List<Task> tasks = new ArrayList<>();
        long bytes = 0;
        for (Stripe stripe : stripes) {
            if (tasks.isEmpty() || bytes >= taskBytes) {
                tasks.add(new Task(new ArrayList<>()));
                bytes = 0;
            }
            tasks.get(tasks.size() - 1).stripes().add(stripe);
            bytes += stripeBytes(stripe.file(), bytesPerRow);
        }
        return tasks;
    }

    private long stripeBytes(DataFile file, int bytesPerRow) {
        return openCostBytes + file.rows() * bytesPerRow / Math.max(1, file.stripes());
    }
}
