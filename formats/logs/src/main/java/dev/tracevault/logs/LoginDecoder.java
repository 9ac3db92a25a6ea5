package dev.tracevault.logs;

import static java.util.Objects.requireNonNull;

import dev.tracevault.logs.attempt.Attempt;
import dev.tracevault.logs.attempt.HostDialogues;
import dev.tracevault.logs.attempt.StoredLogin;
import dev.tracevault.logs.message.Event;
import dev.tracevault.logs.message.Login;
import dev.tracevault.logs.message.Meaning;
import dev.tracevault.logs.message.Remark;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.model.Source;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns lines, given one at a time and in order, into login attempts. One attempt may write several lines, so its row
 * can come after later ones, and at the latest with {@link #flush}. Not thread-safe.
 */
public final class LoginDecoder {
    private static final class HostState {
        final String name;
        final HostDialogues dialogues;

        @Nullable
        Line previous;

        HostState(String name, HostDialogues dialogues) {
            this.name = name;
            this.dialogues = dialogues;
        }
    }

    private final Consumer<Attempt> rows;
    private final Map<String, HostState> hosts = new HashMap<>();
    private @Nullable HostState latest;

    public LoginDecoder(Consumer<Attempt> rows) {
        this.rows = rows;
    }

    /** Counts in the source why a line gives no row. The caller counts the line itself. */
    public void accept(Line line, Source source, LogClock clock) {
        Entry entry = line.entry();
        accept(line, source, entry == null ? LogClock.NO_SUCH_TIME : clock.micros(entry.host(), entry.stamp()), 0);
    }

    /** For a line whose time has been read, from a host whose clock is {@code offsetMicros} ahead. */
    public void accept(Line line, Source source, long claimedMicros, long offsetMicros) {
        Entry entry = line.entry();
        if (entry == null) {
            ((Remark) line.meaning()).countIn(source);
            return;
        }
        HostState host = stateOf(entry.host());
        if (!(line.meaning() instanceof Meaning.Repeat)) {
            host.previous = line;
        }
        long micros = claimedMicros - offsetMicros;
        if (claimedMicros == LogClock.NO_SUCH_TIME || micros < 0) {
            Remark.NO_SUCH_DATE.countIn(source);
            return;
        }
        source.includeTime(micros);
        Line told = host.previous;
        if (told == null) {
            Remark.NOTHING_TO_REPEAT.countIn(source);
            return;
        }
        Meaning meaning = told.meaning() instanceof Event event && line.meaning() instanceof Meaning.Repeat repeat
                ? event.times(repeat.times())
                : told.meaning();
        if (meaning instanceof Event counted) {
            accept(counted, requireNonNull(told.entry()), micros, claimedMicros, host.dialogues, source);
        } else {
            Remark remark = (Remark) meaning;
            remark.countIn(source);
            host.dialogues.accept(remark, entry.pid(), micros);
        }
    }

    /** The login is counted, so its session adds nothing. */
    void expectSession(StoredLogin login) {
        stateOf(login.host()).dialogues.expectSession(login);
    }

    /** Gives every attempt that is held back. Lines may follow, and do not count those attempts again. */
    public void flush() {
        hosts.values().forEach(host -> host.dialogues.flush());
    }

    private HostState stateOf(String host) {
        if (latest == null || !latest.name.equals(host)) {
            latest = hosts.computeIfAbsent(host, name -> new HostState(name, new HostDialogues(rows)));
        }
        return latest;
    }

    private void accept(
            Event event, Entry entry, long micros, long claimedMicros, HostDialogues dialogues, Source source) {
        Login login = event.login();
        if (login.peer().isUnclear()) {
            Remark.UNCLEAR_SOURCE.countIn(source);
        }
        Attempt attempt =
                new Attempt(micros, claimedMicros, source.id(), entry.host(), entry.message(), login, event.count());
        dialogues.accept(event, entry.pid(), attempt, remark -> remark.countIn(source));
    }
}
