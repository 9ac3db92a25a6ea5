package dev.tracevault.cli.command;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.jline.utils.Signals;

/** Turns the first SIGTERM or Ctrl-C into an orderly stop. A second one ends the process at once. */
public final class StopSignal {
    private static final List<String> NAMES = List.of("TERM", "INT");

    private final CountDownLatch signalled = new CountDownLatch(1);
    private final Map<String, Object> previous = new HashMap<>();

    public StopSignal() {
        NAMES.forEach(name -> previous.put(name, Signals.register(name, signalled::countDown)));
    }

    /** A program that runs the command on a thread of its own stops it by interrupting that thread. */
    public void await() {
        try {
            signalled.await();
        } catch (InterruptedException stop) {
            signalled.countDown();
        } finally {
            previous.forEach(Signals::unregister);
        }
    }
}
