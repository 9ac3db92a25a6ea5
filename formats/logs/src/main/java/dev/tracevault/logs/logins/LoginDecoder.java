package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.LogFormat;
import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.format.Occurrence;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.model.Source;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Turns login messages into attempts. An attempt's row may be held back until later lines settle it. */
final class LoginDecoder implements LogFormat.Decoder {
    private final Consumer<Attempt> rows;
    private final Map<String, HostLogins> hosts = new HashMap<>();

    LoginDecoder(Consumer<Attempt> rows) {
        this.rows = rows;
    }

    @Override
    public void accept(Meaning meaning, Occurrence occurrence) {
        Entry entry = occurrence.entry();
        Source source = occurrence.source();
        if (meaning instanceof LoginNote note) {
            loginsOf(entry.host()).accept(note, entry.pid(), occurrence.micros());
            return;
        }
        HostLogins logins = loginsOf(entry.host());
        if (meaning instanceof NewClient client) {
            logins.connected(entry.pid(), client.remoteHost());
            return;
        }
        Meaning repeated = occurrence.times() == 1 ? meaning : ((LoginEvent) meaning).times(occurrence.times());
        if (!(repeated instanceof LoginEvent event)) {
            LoginNote.MALFORMED.countIn(source);
            return;
        }
        if (event.login().remoteHost().isUnclear()) {
            LoginNote.UNCLEAR_SOURCE.countIn(source);
        }
        Attempt attempt = new Attempt(
                occurrence.micros(),
                occurrence.claimedMicros(),
                source.id(),
                entry.host(),
                entry.pid(),
                entry.message(),
                logins.withClient(event.login(), entry.pid()),
                event.count());
        logins.accept(event, entry.pid(), attempt, note -> note.countIn(source));
    }

    @Override
    public void restart(String host) {
        HostLogins logins = hosts.remove(host);
        if (logins != null) {
            logins.flush();
        }
    }

    @Override
    public void flush() {
        hosts.values().forEach(HostLogins::flush);
    }

    private HostLogins loginsOf(String host) {
        HostLogins logins = hosts.get(host);
        return logins != null ? logins : hosts.computeIfAbsent(host, name -> new HostLogins(rows));
    }
}
