package dev.tracevault.collector.health;

import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.duckdb.SqlErrors;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Logs when some repeated work starts to fail, and when it works again, but not at every try. */
public final class FailureLog {
    /** One try. */
    public interface Work {
        void run() throws IOException, InterruptedException;
    }

    private final String doing;
    private final Consumer<String> log;
    private volatile @Nullable String reason;

    public FailureLog(String doing, Consumer<String> log) {
        this.doing = doing;
        this.log = log;
    }

    /** Returns whether it worked. */
    public boolean attempt(Work work) throws InterruptedException {
        try {
            work.run();
        } catch (IOException | RuntimeException | VirtualMachineError | LinkageError e) {
            Throwable cause = e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
            if (reason == null) {
                log.accept("Warning: " + doing + " is delayed, and will be tried until it works: " + describe(cause));
            }
            reason = cause.toString();
            return false;
        }
        if (reason != null) {
            log.accept(doing + " works again.");
        }
        reason = null;
        return true;
    }

    public boolean isFailing() {
        return reason != null;
    }

    private static String describe(Throwable failure) {

        return failure instanceof IOException || failure instanceof TracevaultException
                ? SqlErrors.withoutValues(failure)
                : failure.toString();
    }
}
