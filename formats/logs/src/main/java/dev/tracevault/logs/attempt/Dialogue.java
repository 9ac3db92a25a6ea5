package dev.tracevault.logs.attempt;

import static java.util.Objects.requireNonNull;

import dev.tracevault.logs.message.Event;
import dev.tracevault.logs.message.Event.Kind;
import dev.tracevault.logs.message.Login;
import dev.tracevault.logs.message.Peer;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The failures of one connection, or of one user's run of sudo or su.
 *
 * <p>A weak account of a failure is held back until a better one replaces it or the dialogue ends. If it has to be
 * written first, because the log ends, the better one is not: so totals do not depend on where a log was cut.
 *
 * <p>Syslog loses lines, so the better account may never come. Another attempt's line must not then be taken for it.
 */
final class Dialogue {
    /** How late a line may be logged, after one that was written after it. */
    static final long REORDER_MICROS = TimeUnit.SECONDS.toMicros(2);

    /** sshd's default LoginGraceTime, after which it hangs up. */
    static final long GRACE_MICROS = TimeUnit.MINUTES.toMicros(2);

    private static final String UNIX_MODULE = "pam_unix";
    private static final long UNKNOWN = -1;

    private final Consumer<Attempt> rows;

    /** Whether it is one process of sshd's, rather than all the lines that share a user or an address. */
    private final boolean isOneProcess;

    private @Nullable Attempt held;
    private Kind heldKind = Kind.ARRIVAL;

    /** How many of the held attempts have been written. */
    private long written;

    private Peer peer = Peer.LOCAL;
    private String pamModule = "";
    /** The last module to refuse the held attempt, as {@link #pamModule} was the first. */
    private String lastPamModule = "";

    private boolean counted;
    private boolean judged;
    private long endedMicros = UNKNOWN;

    /** The passwords that sshd has judged since pam_unix logged its first failure, if no other module has had a say. */
    private long passwordVerdicts = UNKNOWN;

    /** The last of PAM's lines that gave the client's address. */
    private @Nullable Login pamLogin;

    Dialogue(Consumer<Attempt> rows, boolean isOneProcess) {
        this.rows = rows;
        this.isOneProcess = isOneProcess;
    }

    /** Takes any line but a session's. For a login that is accepted, the caller writes the row. */
    void accept(Event event, Attempt attempt) {
        follow(attempt.login().peer());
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
            case SESSION -> throw new IllegalArgumentException("a session is no part of a dialogue");
        }
    }

    /** Writes what is held if it cannot be the attempt that this line is about. Call it before {@link #accept}. */
    void settleUnlessAbout(Kind kind, Attempt attempt) {
        if (kind == Kind.DEPARTURE || kind == Kind.PAM_MORE_FAILURES) {
            return;
        }
        if (isOver(attempt.micros())) { // The process id has been reused.
            settle();
            peer = Peer.LOCAL;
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
                        && held.login().peer().mayBe(attempt.login().peer()))) {
            settle();
        }
    }

    /** The connection has closed. Its last lines may still follow. */
    void end(long micros) {
        if (isOneProcess) {
            endedMicros = micros;
        }
    }

    /** PAM logs no address with a session, but has one in its lines about the password. */
    Attempt withClient(Attempt session) {
        return isOneProcess
                        && !isOver(session.micros())
                        && pamLogin != null
                        && Objects.equals(pamLogin.user(), session.login().user())
                ? session.completedBy(pamLogin)
                : session;
    }

    /** Writes what is held, but remembers it. */
    void flush() {
        if (held != null && held.count() > written) {
            rows.accept(held.withCount(held.count() - written));
            written = held.count();
        }
    }

    /** Writes what is held, as no better account will come. */
    void settle() {
        flush();
        drop();
    }

    boolean isWith(Peer other, long micros) {
        return peer.port() >= 0 && peer.equals(other) && !isOver(micros);
    }

    /** Whether no line of sshd's has shown which connection it is. */
    boolean isOnlyPam() {
        return peer.port() < 0;
    }

    /** Whether a line of this kind lacks the PAM failure that would come before it. */
    boolean lacksPamFailure(Kind next) {
        return next == Kind.PAM_REFUSAL
                ? held == null || heldKind != Kind.PAM_FAILURE
                : pamModule.isEmpty() && !holdsPam();
    }

    /** Whether it holds a failure of this kind that may be the same attempt as the line, and is at most this much older. */
    boolean holds(Kind kind, Attempt line, long maxMicros) {
        if (held == null || heldKind != kind || hasEnded() || !isWithin(maxMicros, held, line)) {
            return false;
        }
        Login login = line.login();
        Login ours = held.login();
        return ours.service().equals(login.service())
                && ours.peer().mayBe(login.peer())
                && ((ours.user() == null || login.user() == null)
                        ? Objects.equals(ours.reason(), login.reason())
                        : ours.user().equals(login.user()));
    }

    /** Takes over the failure that PAM logged from another process. */
    void adoptFrom(Dialogue other) {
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

    private void countVerdicts(Event event) {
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

    /** Another port means that the process id has been reused. */
    private void follow(Peer next) {
        if (next.port() < 0) {
            return;
        }
        if (peer.port() >= 0 && (peer.port() != next.port() || !peer.mayBe(next)) && !holdsPam()) {
            settle();
            counted = false;
        }
        peer = next;
    }

    private void depart(Attempt attempt) {
        if (!counted) {
            hold(Kind.DEPARTURE, attempt);
        } else if (held != null && !holdsPam()) {
            held = held.completedBy(attempt);
        }
    }

    /** A stack of modules, such as pam_unix and pam_sss, logs one failure once for each. */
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

    /** pam_unix logs one failure for each run of sudo. Others log every try, which sudo's verdict then sums up. */
    private static boolean isRetryAtSudo(String module, Attempt attempt) {
        return attempt.login().service().equals(Login.SUDO) && !module.equals(UNIX_MODULE);
    }

    /** A module that accepts after it has refused was given another password. */
    private void pamSuccess(String module) {
        if (heldKind == Kind.PAM_FAILURE && module.equals(lastPamModule)) {
            settle();
        } else {
            dropPamFailure();
        }
    }

    /** pam_unix logs this as the connection ends. It counts every failure but the first, so it shows lost verdicts. */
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

    /** Writes the failures so far, but keeps their number for a verdict that counts them all. */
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
        // sshd would have logged a wrong password itself, so this one was right for a later module.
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

    /** Holds an account in place of a weaker one, or after one that is as good and so is of another attempt. */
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
