package dev.tracevault.cluster.spark.sql;

import dev.tracevault.vault.scan.ScanPart;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.connector.read.InputPartition;

/**
 * Divides parts among tasks, in order, so that small files share a task and large files are split. It counts the size
 * of the decoded columns, because all of a task's rows may be sent to the driver at once.
 *
 * @param openCostBytes the cost of opening a part, as the number of bytes that could be read in that time
 */
record TaskPacker(long maxTaskBytes, long openCostBytes, int cores) {

    record Task(List<ScanPart> parts) implements InputPartition {}

    List<Task> pack(List<? extends ScanPart> parts, int bytesPerRow) {
        long totalBytes =
                parts.stream().mapToLong(part -> partBytes(part, bytesPerRow)).sum();
        long taskBytes = Math.min(maxTaskBytes, (totalBytes + cores - 1) / cores);
        List<Task> tasks = new ArrayList<>();
        long bytes = 0;
        for (ScanPart part : parts) {
            if (tasks.isEmpty() || bytes >= taskBytes) {
                tasks.add(new Task(new ArrayList<>()));
                bytes = 0;
            }
            tasks.get(tasks.size() - 1).parts().add(part);
            bytes += partBytes(part, bytesPerRow);
        }
        return tasks;
    }

    private long partBytes(ScanPart part, int bytesPerRow) {
        return openCostBytes + part.rows() * bytesPerRow;
    }
}
