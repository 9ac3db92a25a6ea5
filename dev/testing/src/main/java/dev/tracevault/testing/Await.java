package dev.tracevault.testing;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** Waits for something that another thread or process does. */
public final class Await {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(90);

    private Await() {}

    /** Polls the condition, and fails the test with the message if it does not become true in time. */
    public static void until(Callable<Boolean> condition, Supplier<String> message) throws Exception {
        for (Instant deadline = Instant.now().plus(TIME_LIMIT); !condition.call(); Thread.sleep(100)) {
            if (Instant.now().isAfter(deadline)) {
                throw new AssertionError(message.get());
            }
        }
    }
}
