package dev.tracevault.cli.output;

import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A progress bar on standard error, if that is a terminal. It appears only once the work has taken a while. */
public final class ProgressMeter implements AutoCloseable {
    /** How much of the work is done; {@code total} is -1 if unknown. */
    public record Reading(long done, long total) {}

    private static final int DELAY_MILLIS = 1000;
    private static final int INTERVAL_MILLIS = 200;
    private static final int MAX_WIDTH = 100;
    private static final String ERASE_LINE = "\r\033[K";

    /** Held while the user is prompted for input. It is static because all bars share the process's one terminal. */
    private static final Lock TERMINAL = new ReentrantLock();

    private final Console console;
    private final boolean showsRate;
    private @Nullable Timer timer;
    private @Nullable ProgressBar bar;
    private boolean isClosed;
    private long firstNanos;
    private long firstDone;

    private ProgressMeter(Console console, boolean showsRate) {
        this.showsRate = showsRate;
        this.console = console;
    }

    public static ProgressMeter ofBytes(Console console, String task, Supplier<Reading> bytes) {
        return start(new ProgressMeter(console, true), bytes, () -> new ProgressBarBuilder()
                .setTaskName(task)
                .setUnit(" MB", 1_000_000));
    }

    public static ProgressMeter ofFraction(Console console, String task, DoubleSupplier fraction) {
        Supplier<Reading> percent = () -> new Reading(Math.round(fraction.getAsDouble() * 100), 100);
        return start(new ProgressMeter(console, false), percent, () -> new ProgressBarBuilder().setTaskName(task));
    }

    /** Runs a prompt, and keeps every bar from drawing over it or over the user's answer. */
    public static <T> T hiddenDuring(Console console, Supplier<T> prompt) {
        TERMINAL.lock();
        try {
            if (console.terminal().error()) {
                console.err().append(ERASE_LINE).flush();
            }
            return prompt.get();
        } finally {
            TERMINAL.unlock();
        }
    }

    private static void unlessPrompting(Runnable drawing) {
        if (TERMINAL.tryLock()) {
            try {
                drawing.run();
            } finally {
                TERMINAL.unlock();
            }
        }
    }

    private static ProgressMeter start(
            ProgressMeter meter, Supplier<Reading> readings, Supplier<ProgressBarBuilder> barBuilder) {
        if (meter.console.terminal().error()) {
            TimerTask update = new TimerTask() {
                @Override
                public void run() {
                    unlessPrompting(() -> meter.show(readings.get(), barBuilder));
                }
            };
            meter.timer = new Timer("progress", true);
            meter.timer.schedule(update, DELAY_MILLIS, INTERVAL_MILLIS);
        }
        return meter;
    }

    private synchronized void show(Reading reading, Supplier<ProgressBarBuilder> barBuilder) {
        if (isClosed) {
            return;
        }
        if (bar == null) {
            int width = Math.min(console.terminal().columns() - 1, MAX_WIDTH);
            bar = barBuilder
                    .get()
                    .setInitialMax(reading.total())
                    .startsFrom(reading.done(), Duration.ofMillis(DELAY_MILLIS))
                    .setStyle(ProgressBarStyle.UNICODE_BLOCK)
                    .setUpdateIntervalMillis(INTERVAL_MILLIS)
                    .continuousUpdate()
                    .setConsumer(new DelegatingProgressBarConsumer(this::draw, width))
                    .build();
            firstNanos = System.nanoTime();
            firstDone = reading.done();
        } else if (showsRate) {
            // Compute the rate here, because the library's own is coarse: it divides by whole seconds.
            bar.setExtraMessage(
                    Units.bytes((reading.done() - firstDone) * 1e9 / (System.nanoTime() - firstNanos)) + "/s");
        }
        bar.maxHint(reading.total()).stepTo(reading.done());
    }

    private synchronized void draw(String line) {
        if (!isClosed) {
            unlessPrompting(() -> console.err().append('\r').append(line).flush());
        }
    }

    /** Writes a line to standard error without mixing it into the bar. */
    public synchronized void tell(String line) {
        erase();
        console.tell(line);
    }

    private void erase() {
        if (bar != null) {
            console.err().append(ERASE_LINE).flush();
        }
    }

    @Override
    public void close() {
        ProgressBar shown;
        synchronized (this) {
            isClosed = true;
            if (timer != null) {
                timer.cancel();
            }
            erase();
            shown = bar;
            bar = null;
        }
        // Close the bar outside the lock, because closing waits for the library's thread to draw once more.
        if (shown != null) {
            shown.close();
        }
    }
}
