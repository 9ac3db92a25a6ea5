package dev.tracevault.logs.logins;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One host's recent logins. A service logs that it has accepted a login, and PAM logs that it has opened the session.
 * Either line may be missing, and together they make one row.
 */
final class AcceptedLogins {
    /** OpenSSH before 5.0 opens the session in a child process. A longer gap means another login of the same user. */
    static final long OTHER_PROCESS_MICROS = TimeUnit.SECONDS.toMicros(5);

    /** The longest time between a login and its session, where no process id ties the two lines together. */
    static final long NO_PROCESS_MICROS = TimeUnit.MINUTES.toMicros(1);

    /** How many of the newest logins are searched for the one that a session from another process belongs to. */
    private static final int SEARCHED = 256;

    private static final class Recent {
        final String service;
        final String pid;
        final long micros;

        @Nullable
        String account;

        long sessionsDue;

        /** A session for which no login was logged. It is held back in case the service's own line is only late. */
        @Nullable
        Attempt session;

        boolean isSessionWritten;

        Recent(Attempt attempt, String pid) {
            this.service = attempt.login().service();
            this.account = attempt.login().account();
            this.pid = pid;
            this.micros = attempt.micros();
        }

        boolean isFor(Login login) {
            return service.equals(login.service()) && Objects.equals(account, login.account());
        }
    }

    private final Consumer<Attempt> rows;
    private final Deque<Recent> oldestFirst = new ArrayDeque<>();
    private final Map<String, Recent> byPid = new HashMap<>();

    AcceptedLogins(Consumer<Attempt> rows) {
        this.rows = rows;
    }

    /** Takes the service's own line. */
    void accepted(String pid, Attempt attempt) {
        expire(attempt.micros());
        Recent login = new Recent(attempt, pid);
        Recent early = byPid.get(pid);
        boolean isCounted = false;
        if (early != null
                && early.session != null
                && early.session.count() == attempt.count()
                && early.isFor(attempt.login())
                && Math.abs(attempt.micros() - early.micros) <= Authentication.REORDER_MICROS) {
            isCounted = early.isSessionWritten;
            early.session = null;
        } else {
            login.sessionsDue = attempt.count();
        }
        if (!isCounted) {
            rows.accept(attempt);
        }
        remember(login);
    }

    /** Takes PAM's line. */
    void sessionOpened(String pid, Attempt session) {
        expire(session.micros());
        Recent own = byPid.get(pid);
        if (own != null && own.session == null && isSessionOf(own, session.login())) {
            own.sessionsDue = Math.max(0, own.sessionsDue - session.count());
            own.account = session.login().account();
            return;
        }
        Recent opened = new Recent(session, pid);
        long unannounced = session.count() - claimFromOtherProcesses(pid, session);
        opened.session = unannounced > 0 ? session.withCount(unannounced) : null;
        remember(opened);
    }

    /** Writes every session that is held back. */
    void flush() {
        oldestFirst.forEach(this::writeSession);
    }

    /** PAM may spell the account in another way than the client did, and one SSH connection may open several sessions. */
    private static boolean isSessionOf(Recent login, Login session) {
        return login.sessionsDue > 0
                ? login.service.equals(session.service())
                : login.service.equals(Login.SSHD) && login.isFor(session);
    }

    /** Returns how many of the sessions belong to logins that were logged under another process id, or none. */
    private long claimFromOtherProcesses(String pid, Attempt session) {
        long claimed = 0;
        Iterator<Recent> logins = oldestFirst.descendingIterator();
        for (int searched = 0; searched < SEARCHED && claimed < session.count() && logins.hasNext(); searched++) {
            Recent login = logins.next();
            long limit = pid.isEmpty() || login.pid.isEmpty() ? NO_PROCESS_MICROS : OTHER_PROCESS_MICROS;
            if (login.sessionsDue > 0
                    && login.isFor(session.login())
                    && Math.abs(session.micros() - login.micros) <= limit) {
                long taken = Math.min(login.sessionsDue, session.count() - claimed);
                login.sessionsDue -= taken;
                claimed += taken;
            }
        }
        return claimed;
    }

    private void remember(Recent login) {
        oldestFirst.add(login);
        if (!login.pid.isEmpty()) {
            byPid.put(login.pid, login);
        }
    }

    private void expire(long micros) {
        while (!oldestFirst.isEmpty()
                && (oldestFirst.size() >= HostLogins.MAX_OPEN
                        || Math.abs(micros - oldestFirst.element().micros) > HostLogins.IDLE_MICROS)) {
            Recent login = oldestFirst.remove();
            byPid.remove(login.pid, login);
            writeSession(login);
        }
    }

    private void writeSession(Recent login) {
        if (login.session != null && !login.isSessionWritten) {
            login.isSessionWritten = true;
            rows.accept(login.session);
        }
    }
}
