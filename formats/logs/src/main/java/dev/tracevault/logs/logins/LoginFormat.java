package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.Decorations;
import dev.tracevault.logs.format.Line;
import dev.tracevault.logs.format.LogFormat;
import dev.tracevault.logs.format.LogRows;
import dev.tracevault.logs.format.LookBack;
import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.model.tables.Auth;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The login attempts that sshd, sudo, su and PAM report to syslog. One attempt often writes several lines. */
public record LoginFormat() implements LogFormat {
    @Override
    public Meaning parse(Entry entry) {
        return LoginMessages.read(entry.program(), entry.message());
    }

    @Override
    public Decoder newDecoder(Consumer<LogRows> out) {
        return new LoginDecoder(out::accept);
    }

    @Override
    public boolean looksWhole(Meaning meaning, Entry entry) {
        return meaning instanceof LoginEvent event && LoginMessages.looksWhole(event, entry.message());
    }

    @Override
    public boolean isProgram(String word) {
        return LoginMessages.isLoginProgram(word);
    }

    /** A client may put an odd space or an invisible mark in the user name that it tries. That name is evidence. */
    @Override
    public boolean keepsDecorations(Meaning asWritten, Meaning cleaned) {
        if (!(asWritten instanceof LoginEvent written && cleaned instanceof LoginEvent clean)) {
            return false;
        }
        String name = written.login().user();
        return name != null
                && Decorations.areIn(name)
                && !name.contains(Decorations.ESCAPE)
                && written.login().remoteHost().equals(clean.login().remoteHost())
                && Decorations.removedFrom(name).equals(clean.login().user());
    }

    /** A log may be rotated between sshd's line about a login and PAM's line about its session. */
    @Override
    public Optional<LookBack> lookBack(List<Line> firstLines, Entry first, LogClock clock) {
        List<Entry> sessions = sessionsWithoutLogins(firstLines);
        if (sessions.isEmpty()) {
            return Optional.empty();
        }
        long startMicros = clock.micros(first.host(), first.stamp());
        boolean beginsWithSession = sessions.stream()
                .mapToLong(session -> clock.micros(session.host(), session.stamp()))
                .anyMatch(micros -> Math.abs(micros - startMicros) <= StoredLogin.SESSION_DELAY_MICROS);
        return beginsWithSession
                ? Optional.of(new LookBack(
                        Auth.TABLE, StoredLogin.COLUMNS, startMicros - StoredLogin.SESSION_DELAY_MICROS, startMicros))
                : Optional.empty();
    }

    /** Returns the sessions that come before any login of their host and service. */
    private static List<Entry> sessionsWithoutLogins(List<Line> lines) {
        Set<List<String>> withLogins = new HashSet<>();
        List<Entry> sessions = new ArrayList<>();
        for (Line line : lines) {
            Entry entry = line.entry();
            if (entry != null && line.meaning() instanceof LoginEvent event) {
                List<String> service = List.of(entry.host(), event.login().service());
                if (event.kind() == LoginEvent.Kind.SUCCESS) {
                    withLogins.add(service);
                } else if (event.kind() == LoginEvent.Kind.SESSION && !withLogins.contains(service)) {
                    sessions.add(entry);
                }
            }
        }
        return sessions;
    }
}
