package dev.tracevault.cli.command;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.jline.utils.Signals;

/** Turns the first SIGTERM or Ctrl-C into an orderly stop. A second one ends the process at once. */
public final class StopSignal {
    private static final List<String> SIGNALS = List.of("TERM", "INT");

    private final CountDownLatch signalled = new CountDownLatch(1);
    private final Map<String, Object> previousHandlers = new HashMap<>();

    public StopSignal() {
        SIGNALS.forEach(name -> previousHandlers.put(name, Signals.register(name, signalled::countDown)));
    }

    /** Waits for a signal. An interrupt ends the wait too, so that a test can stop a server that runs on its thread. */
    public void await() {
        try {
            signalled.await();
        } catch (InterruptedException stop) {
            signalled.countDown();
        } finally {
            previousHandlers.forEach(Signals::unregister);
        }
    }
}
