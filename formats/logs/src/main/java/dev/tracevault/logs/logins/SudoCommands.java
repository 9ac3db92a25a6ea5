package dev.tracevault.logs.logins;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The commands that sudo has started on one host. With {@code log_exit_status}, sudo logs each again when it ends, with
 * {@code ; EXIT=N} added. A user can type that ending too, so only a line whose command has started is taken for an exit.
 */
final class SudoCommands {
    /** On a host that logs no exits, no command ever ends, so the oldest commands are forgotten. */
    private static final int MAX_RUNNING = 256;

    private record Key(@Nullable String user, @Nullable String targetUser, String command) {
        Key(Attempt attempt, String command) {
            this(attempt.login().user(), attempt.login().targetUser(), command);
        }
    }

    private record Repeated(Key key, Attempt attempt) {}

    private final Consumer<Attempt> rows;
    private final Map<Key, Long> running = new LinkedHashMap<>();

    /**
     * The last line, if it named a command that is running. sudo splits a long line, and only the last part shows
     * whether it was an exit.
     */
    private @Nullable Repeated held;

    SudoCommands(Consumer<Attempt> rows) {
        this.rows = rows;
    }

    /** Returns whether the line is the exit of a command that is counted already. */
    boolean exited(SudoCommand command, Attempt attempt) {
        flush();
        String started = command.withoutExitStatus();
        return started != null && stop(new Key(attempt, started), attempt.count());
    }

    void started(SudoCommand command, Attempt attempt) {
        Key key = new Key(attempt, command.text());
        if (running.containsKey(key)) {
            held = new Repeated(key, attempt);
        } else {
            start(key, attempt);
        }
    }

    /** The last part of a split line had an exit status. */
    void splitLineExited() {
        if (held != null) {
            stop(held.key(), held.attempt().count());
            held = null;
        }
    }

    /** Writes the line that is held back. */
    void flush() {
        if (held != null) {
            start(held.key(), held.attempt());
            held = null;
        }
    }

    private void start(Key key, Attempt attempt) {
        rows.accept(attempt);
        running.merge(key, attempt.count(), Long::sum);
        if (running.size() > MAX_RUNNING) {
            running.remove(running.keySet().iterator().next());
        }
    }

    private boolean stop(Key key, long count) {
        boolean wasRunning = running.containsKey(key);
        running.computeIfPresent(key, (same, runs) -> runs > count ? runs - count : null);
        return wasRunning;
    }
}
