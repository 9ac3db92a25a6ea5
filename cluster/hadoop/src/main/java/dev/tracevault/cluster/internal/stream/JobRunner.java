package dev.tracevault.cluster.internal.stream;

import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.Consumer;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RunningJob;
import org.apache.hadoop.mapred.TaskCompletionEvent;

/** Runs a job to its end, and says why if it fails. */
final class JobRunner {
    private static final int POLL_MILLIS = 250;

    private JobRunner() {}

    static boolean isLocal(JobConf job) {
        return job.get("mapreduce.framework.name", "local").equals("local");
    }

    static void run(JobConf settings, Consumer<String> notices) throws IOException {
        LogInputFormat.LAST_FAILURE.set(null);
        try (JobClient client = new JobClient(settings)) {
            RunningJob job = client.submitJob(settings);
            notices.accept("Running " + job.getID() + (isLocal(settings) ? " in this process." : " on YARN."));
            // A task's diagnostics are lost when the application master exits, so collect them while the job runs.
            String diagnostics = "";
            int seen = 0;
            for (boolean ended = false; !ended; ) {
                Thread.sleep(POLL_MILLIS);
                ended = job.isComplete();
                for (TaskCompletionEvent event : job.getTaskCompletionEvents(seen)) {
                    seen++;
                    if (event.getTaskStatus() == TaskCompletionEvent.Status.FAILED) {
                        diagnostics = String.join(" ", job.getTaskDiagnostics(event.getTaskAttemptId()));
                    }
                }
            }
            if (!job.isSuccessful()) {
                String cause =
                        isLocal(settings) ? localCause() : diagnostics.isBlank() ? job.getFailureInfo() : diagnostics;
                throw new TracevaultException(job.getID() + " failed: "
                        + cause.strip().lines().findFirst().orElse(""));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }

    private static String localCause() {
        IOException unreadable = LogInputFormat.LAST_FAILURE.get();
        return unreadable != null
                ? String.valueOf(unreadable.getMessage())
                : "most likely a command could not start or did not exit with 0; --verbose shows the cause";
    }
}
