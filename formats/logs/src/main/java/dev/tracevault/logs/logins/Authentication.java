package dev.tracevault.logs.logins;

import static java.util.Objects.requireNonNull;

import dev.tracevault.logs.logins.LoginEvent.Kind;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Counts the failed attempts of one connection, or of one user's run of sudo or su.
 *
 * <p>Several lines may report the same failure: PAM's line first, for example, and then sshd's own verdict, which says
 * more. So a weaker report is held back until a better one replaces it, or the connection ends. If the log ends first,
 * the weaker report is written and the better one is later ignored, so that totals do not depend on where a log was
 * cut.
 *
 * <p>Syslog loses lines, so the better report may never come. A line about another attempt must not then be taken for
 * it.
 */
final class Authentication {
    /** How far out of order a logger may write two lines. */
    static final long REORDER_MICROS = TimeUnit.SECONDS.toMicros(2);

    /** sshd's default LoginGraceTime, after which it hangs up. */
    static final long GRACE_MICROS = TimeUnit.MINUTES.toMicros(2);

    private static final String UNIX_MODULE = "pam_unix";
    private static final long UNKNOWN = -1;

    private final Consumer<Attempt> rows;

    /** Whether these are the lines of one sshd process, rather than all the lines that share a user or an address. */
    private final boolean isOneProcess;

    private @Nullable Attempt held;
    private Kind heldKind = Kind.ARRIVAL;

    /** How many of the held attempts have been written. */
    private long written;

    private RemoteHost remoteHost = RemoteHost.LOCAL;
    private String pamModule = "";
    /** The last PAM module that refused the held attempt. {@link #pamModule} is the first. */
    private String lastPamModule = "";

    private boolean counted;
    private boolean judged;
    private long endedMicros = UNKNOWN;

    /**
     * How many passwords sshd has judged since pam_unix logged its first failure. It is unknown if another module took
     * part.
     */
    private long passwordVerdicts = UNKNOWN;

    /** The last of PAM's lines that gave the client's address. */
    private @Nullable Login pamLogin;

    Authentication(Consumer<Attempt> rows, boolean isOneProcess) {
        this.rows = rows;
        this.isOneProcess = isOneProcess;
    }

    /** Takes any event but the opening of a session. If the login was accepted, the caller writes its row. */
    void accept(LoginEvent event, Attempt attempt) {
        follow(attempt.login().remoteHost());
        countVerdicts(event);
        if (event.kind() == Kind.PAM_FAILURE || event.kind() == Kind.PAM_SUCCESS) {
            pamLogin = attempt.login();
        }
        switch (event.kind()) {
            case ARRIVAL -> {
                settle();
                hold(Kind.ARRIVAL, attempt);
            }
            case DEPARTURE -> depart(attempt);
            case PAM_FAILURE -> pamFailure(event.module(), attempt);
            case PAM_REFUSAL -> replace(Kind.PAM_REFUSAL, attempt);
            case FAILURE -> fail(attempt);
            case PAM_MORE_FAILURES -> morePamFailures(attempt);
            case PAM_SUCCESS -> pamSuccess(event.module());
            case SUCCESS -> succeed(attempt);
            case SESSION -> throw new IllegalArgumentException("a session is no part of a authentication");
        }
    }

    /** Writes the held attempt if this line cannot be about it. Call it before {@link #accept}. */
    void settleUnlessAbout(Kind kind, Attempt attempt) {
        if (kind == Kind.DEPARTURE || kind == Kind.PAM_MORE_FAILURES) {
            return;
        }
        if (isOver(attempt.micros())) { // The process id has been reused.
            settle();
            remoteHost = RemoteHost.LOCAL;
            pamModule = "";
            counted = false;
            judged = false;
            endedMicros = UNKNOWN;
            passwordVerdicts = UNKNOWN;
            pamLogin = null;
        } else if (held != null
                && holdsPam()
                && attempt.login().service().equals(Login.SSHD)
                && !(isWithin(GRACE_MICROS, held, attempt)
                        && held.login().remoteHost().mayBe(attempt.login().remoteHost()))) {
            settle();
        }
    }

    /** Notes that the connection has closed. Its last lines may still follow. */
    void end(long micros) {
        if (isOneProcess) {
            endedMicros = micros;
        }
    }

    /**
     * Adds the client's address to a session. PAM's line about the session has none, but its lines about the password
     * do.
     */
    Attempt withClient(Attempt session) {
        return isOneProcess
                        && !isOver(session.micros())
                        && pamLogin != null
                        && Objects.equals(pamLogin.user(), session.login().user())
                ? session.completedBy(pamLogin)
                : session;
    }

    /** Writes the held attempt, and remembers it so that a better report does not count it again. */
    void flush() {
        if (held != null && held.count() > written) {
            rows.accept(held.withCount(held.count() - written));
            written = held.count();
        }
    }

    /** Writes the held attempt and forgets it, because no better report will come. */
    void settle() {
        flush();
        drop();
    }

    boolean isWith(RemoteHost other, long micros) {
        return remoteHost.port() >= 0 && remoteHost.equals(other) && !isOver(micros);
    }

    /** Whether this is known to be another connection than the client's, and no line here awaits its port. */
    boolean isWithAnother(RemoteHost client) {
        return remoteHost.port() >= 0
                && remoteHost.port() != client.port()
                && (held == null || held.login().remoteHost().port() >= 0);
    }

    /** Whether only PAM's lines have been seen, which do not say which connection they are about. */
    boolean isOnlyPam() {
        return remoteHost.port() < 0;
    }

    /** Whether the PAM failure that normally comes before a line of this kind has not been seen here. */
    boolean lacksPamFailure(Kind next) {
        return next == Kind.PAM_REFUSAL
                ? held == null || heldKind != Kind.PAM_FAILURE
                : pamModule.isEmpty() && !holdsPam();
    }

    /**
     * Whether the held failure is of this kind, may be the same attempt as the line, and is at most {@code maxMicros}
     * from it.
     */
    boolean holds(Kind kind, Attempt line, long maxMicros) {
        if (held == null || heldKind != kind || hasEnded() || !isWithin(maxMicros, held, line)) {
            return false;
        }
        Login login = line.login();
        Login ours = held.login();
        return ours.service().equals(login.service())
                && ours.remoteHost().mayBe(login.remoteHost())
                && ((ours.user() == null || login.user() == null)
                        ? Objects.equals(ours.reason(), login.reason())
                        : ours.user().equals(login.user()));
    }

    /** Takes over the failure that PAM logged from another process. */
    void adoptFrom(Authentication other) {
        Attempt failure = requireNonNull(other.held);
        long alreadyWritten = other.written;
        other.drop();
        other.judged = true;
        replace(Kind.PAM_FAILURE, failure);
        written = Math.min(failure.count(), written + alreadyWritten);
    }

    private static boolean isWithin(long micros, Attempt one, Attempt other) {
        return Math.abs(one.micros() - other.micros()) <= micros;
    }

    private boolean hasEnded() {
        return endedMicros != UNKNOWN;
    }

    private boolean isOver(long micros) {
        return hasEnded() && Math.abs(micros - endedMicros) > REORDER_MICROS;
    }

    private void countVerdicts(LoginEvent event) {
        if (event.kind() == Kind.PAM_FAILURE) {
            passwordVerdicts = isOneProcess && event.module().equals(UNIX_MODULE) ? 0 : UNKNOWN;
        } else if (event.login().isInteractive()) {
            passwordVerdicts = UNKNOWN;
        } else if (passwordVerdicts != UNKNOWN
                && (event.kind() == Kind.FAILURE || event.kind() == Kind.SUCCESS)
                && event.login().usesPassword()) {
            passwordVerdicts += event.count();
        }
    }

    /**
     * Notes the client of the next line. If its port is another, the process id has been reused for a new connection.
     */
    private void follow(RemoteHost next) {
        if (next.port() < 0) {
            return;
        }
        if (remoteHost.port() >= 0 && (remoteHost.port() != next.port() || !remoteHost.mayBe(next)) && !holdsPam()) {
            settle();
            counted = false;
        }
        remoteHost = next;
    }

    private void depart(Attempt attempt) {
        if (!counted) {
            hold(Kind.DEPARTURE, attempt);
        } else if (held != null && !holdsPam()) {
            held = held.completedBy(attempt);
        }
    }

    /** In a stack of modules, such as pam_unix and pam_sss, each module logs the same failure. */
    private void pamFailure(String module, Attempt attempt) {
        if (holdsPam() && module.equals(lastPamModule) && isRetryAtSudo(module, attempt)) {
            holdMore(attempt);
        } else if (!holdsPam() || module.equals(pamModule)) {
            pamModule = module;
            judged = false;
            replace(Kind.PAM_FAILURE, attempt);
        }
        lastPamModule = module;
    }

    /**
     * pam_unix logs one failure for each run of sudo. Other modules log every try, and sudo's own line then gives the
     * total.
     */
    private static boolean isRetryAtSudo(String module, Attempt attempt) {
        return attempt.login().service().equals(Login.SUDO) && !module.equals(UNIX_MODULE);
    }

    /**
     * If the module that refused now accepts, it was given a second password, so the failure was real. If another
     * module accepts, there was no failure.
     */
    private void pamSuccess(String module) {
        if (heldKind == Kind.PAM_FAILURE && module.equals(lastPamModule)) {
            settle();
        } else {
            dropPamFailure();
        }
    }

    /**
     * Takes pam_unix's "N more authentication failures", which it logs as the connection ends. The number reveals
     * verdicts of sshd's that syslog has lost.
     */
    private void morePamFailures(Attempt attempt) {
        long lostVerdicts = passwordVerdicts == UNKNOWN ? 0 : 1 + attempt.count() - passwordVerdicts;
        if (!judged && !(held != null && heldKind == Kind.PAM_REFUSAL)) {
            holdMore(attempt);
        } else if (lostVerdicts > 0) {
            holdMore(attempt.withCount(lostVerdicts));
        }
        passwordVerdicts = UNKNOWN;
        end(attempt.micros());
    }

    /** Writes the failures so far, but remembers their number, because a later verdict may count them all again. */
    private void holdMore(Attempt attempt) {
        Attempt more = held == null ? attempt : attempt.completedBy(held);
        long before = held == null ? 0 : held.count();
        settle();
        hold(Kind.PAM_FAILURE, more.withCount(before + more.count()));
        written = before;
    }

    private void fail(Attempt attempt) {
        Login login = attempt.login();
        boolean sameAttempt =
                switch (heldKind) {
                    case PAM_FAILURE -> login.usesPassword();
                    case PAM_REFUSAL -> login.isInteractive();
                    default -> true;
                };
        long unwritten = attempt.count();
        if (held != null && sameAttempt) {
            long known = Math.min(unwritten, written);
            long left = held.count() - unwritten;
            unwritten -= known;
            written -= known;
            held = left > 0 ? held.withCount(left) : null;
        }
        if (unwritten > 0) {
            rows.accept(attempt.withCount(unwritten));
        }
        counted = true;
        judged |= login.usesPassword();
    }

    private void succeed(Attempt attempt) {
        // sshd logs each wrong password itself. It logged none, so a later PAM module accepted the password that an
        // earlier one refused.
        if (attempt.login().usesPassword()) {
            dropPamFailure();
        }
        settle();
        counted = true;
        judged |= attempt.login().usesPassword();
    }

    private void dropPamFailure() {
        if (heldKind == Kind.PAM_FAILURE) {
            drop();
        }
    }

    /**
     * Holds a report in place of a weaker one. If the held report is just as good, it is about another attempt, and is
     * written first.
     */
    private void replace(Kind kind, Attempt attempt) {
        if (held != null && heldKind.compareTo(kind) < 0 && held.count() <= attempt.count()) {
            hold(kind, attempt.completedBy(held));
        } else {
            settle();
            hold(kind, attempt);
        }
    }

    private void hold(Kind kind, Attempt attempt) {
        held = attempt;
        heldKind = kind;
        counted = true;
    }

    private boolean holdsPam() {
        return held != null && heldKind.compareTo(Kind.PAM_FAILURE) >= 0;
    }

    private void drop() {
        held = null;
        written = 0;
    }
}
