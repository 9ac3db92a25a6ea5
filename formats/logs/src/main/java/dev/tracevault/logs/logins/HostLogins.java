package dev.tracevault.logs.logins;

import dev.tracevault.logs.logins.LoginEvent.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One host's logins in progress. It finds the {@link Authentication} that each line belongs to, and ends those that
 * have gone quiet.
 */
final class HostLogins {
    /** This is longer than sshd and sudo wait for a password. */
    static final long IDLE_MICROS = TimeUnit.MINUTES.toMicros(15);

    static final int MAX_OPEN = 16_384;

    /** PAM delays the verdict on a wrong password by about two seconds. */
    static final long PASSWORD_VERDICT_MICROS = TimeUnit.SECONDS.toMicros(5);

    /** How many of the newest authentications are searched for the one that a line from another process belongs to. */
    private static final int SEARCHED = 64;

    private static final class Slot {
        final String key;
        final Authentication authentication;
        RemoteHost client = RemoteHost.LOCAL;
        long queuedMicros;
        long usedMicros;

        Slot(String key, Authentication authentication, long micros) {
            this.key = key;
            this.authentication = authentication;
            this.queuedMicros = micros;
        }
    }

    private final Consumer<Attempt> rows;
    private final Map<String, Slot> byKey = new HashMap<>();
    private final Deque<Slot> oldestFirst = new ArrayDeque<>();
    /** For lines without a process id, the slots of the latest connections. */
    private final Map<RemoteHost, Slot> byClient = new HashMap<>();

    /** The client of each of Dropbear's processes, oldest first. */
    private final Map<String, RemoteHost> clientsByPid = new LinkedHashMap<>();

    private final AcceptedLogins logins;
    private final SudoCommands commands;

    HostLogins(Consumer<Attempt> rows) {
        this.rows = rows;
        this.logins = new AcceptedLogins(rows);
        this.commands = new SudoCommands(rows);
    }

    /** {@code notes} is given whatever the summary should say about the line. */
    void accept(LoginEvent event, String pid, Attempt attempt, Consumer<LoginNote> notes) {
        expire(attempt.micros());
        SudoCommand command = event.command();
        if (event.kind() == Kind.SESSION) {
            Slot slot = byKey.get(keyOf(event.login(), pid));
            logins.sessionOpened(pid, slot == null ? attempt : slot.authentication.withClient(attempt));
        } else if (command == null) {
            addToAuthentication(event, pid, attempt);
            if (event.kind() == Kind.SUCCESS) {
                logins.accepted(pid, attempt);
            }
        } else if (commands.exited(command, attempt)) {
            notes.accept(LoginNote.SUDO_EXIT);
        } else {
            addToAuthentication(event, pid, attempt);
            commands.started(command, attempt);
            if (command.withoutExitStatus() != null) {
                notes.accept(LoginNote.UNMATCHED_SUDO_EXIT);
            }
        }
    }

    /** Takes a line that reports no attempt, but may end one. */
    void accept(LoginNote note, String pid, long micros) {
        if (note == LoginNote.SUDO_EXIT) {
            commands.splitLineExited();
        } else if (note == LoginNote.DISCONNECT) {
            clientsByPid.remove(pid);
            Slot slot = byKey.get(pid);
            if (slot != null) {
                slot.authentication.end(micros);
            }
        }
    }

    void connected(String pid, RemoteHost client) {
        if (!pid.isEmpty()) {
            clientsByPid.remove(pid);
            clientsByPid.put(pid, client);
        }
        if (clientsByPid.size() > MAX_OPEN) {
            clientsByPid.remove(clientsByPid.keySet().iterator().next());
        }
    }

    /** Adds the client to a line of Dropbear's that does not name it. */
    Login withClient(Login login, String pid) {
        return login.service().equals(Login.DROPBEAR) && login.remoteHost().equals(RemoteHost.LOCAL)
                ? login.from(clientsByPid.getOrDefault(pid, RemoteHost.LOCAL))
                : login;
    }

    /** Writes every attempt that is held back. A later line about one of them adds nothing. */
    void flush() {
        oldestFirst.forEach(slot -> slot.authentication.flush());
        logins.flush();
        commands.flush();
    }

    private void addToAuthentication(LoginEvent event, String pid, Attempt attempt) {
        Login login = attempt.login();
        String key = keyOf(login, pid);
        boolean goesByPort = pid.isEmpty() && login.isSsh();
        Slot slot = goesByPort ? connectionOf(event, byKey.get(key)) : byKey.get(key);
        if (slot == null) {
            slot = sameConnection(event, attempt);
        }
        if (slot == null) {
            slot = new Slot(key, new Authentication(rows, key.equals(pid)), attempt.micros());
            byKey.put(key, slot);
            oldestFirst.add(slot);
        }
        if (goesByPort && login.remoteHost().port() >= 0) {
            byClient.remove(slot.client, slot);
            slot.client = login.remoteHost();
            byClient.put(slot.client, slot);
            Slot latest = byKey.get(slot.key);
            // A connection that is still without its port stays the latest, so that its next line finds it.
            if (latest == null || latest.client.port() >= 0) {
                byKey.put(slot.key, slot);
            }
        }
        slot.usedMicros = attempt.micros();
        slot.authentication.settleUnlessAbout(event.kind(), attempt);
        if (mayFollowPam(event) && slot.authentication.lacksPamFailure(event.kind())) {
            // For keyboard-interactive logins, sshd runs PAM in a child process.
            Authentication own = slot.authentication;
            long maxMicros = login.usesPassword() && !login.isInteractive()
                    ? PASSWORD_VERDICT_MICROS
                    : Authentication.GRACE_MICROS;
            Slot child = newest(
                    other -> other != own && other.isOnlyPam() && other.holds(Kind.PAM_FAILURE, attempt, maxMicros));
            if (child != null) {
                own.adoptFrom(child.authentication);
            }
        }
        slot.authentication.accept(event, attempt);
    }

    /**
     * Without process ids, as under Docker, only ports tell one address's connections apart. A line without a port is
     * taken to be about the address's latest connection. Returns null for a new connection.
     */
    private @Nullable Slot connectionOf(LoginEvent event, @Nullable Slot latest) {
        RemoteHost client = event.login().remoteHost();
        Slot known = byClient.get(client);
        if (known != null || latest == null || event.kind() == Kind.ARRIVAL) {
            return known;
        }
        return client.port() >= 0 && latest.authentication.isWithAnother(client) ? null : latest;
    }

    /**
     * Says which lines belong together. Only an SSH server's process id will do: sudo and su often log without one, and other
     * services keep one process for all their clients.
     */
    private static String keyOf(Login login, String pid) {
        return switch (login.service()) {
            case Login.SSHD, Login.DROPBEAR ->
                pid.isEmpty() ? "from " + login.remoteHost().address() : pid;
            case Login.SU -> "su to " + login.targetUser();
            case Login.SUDO -> "sudo by " + login.user();
            default -> login.service() + " " + login.user() + " " + login.remoteHost();
        };
    }

    private static boolean mayFollowPam(LoginEvent event) {
        return event.login().service().equals(Login.SSHD)
                && switch (event.kind()) {
                    case PAM_REFUSAL, DEPARTURE -> true;
                    case FAILURE, SUCCESS -> event.login().usesPassword();
                    default -> false;
                };
    }

    /**
     * Finds the connection that a line from a new process belongs to, since sshd serves one connection with several
     * processes.
     */
    private @Nullable Slot sameConnection(LoginEvent event, Attempt attempt) {
        Login login = event.login();
        if (event.kind() == Kind.PAM_FAILURE && login.user() == null) {
            return newest(other -> other.holds(Kind.ARRIVAL, attempt, Authentication.GRACE_MICROS));
        }
        return login.remoteHost().port() >= 0 && event.kind() != Kind.ARRIVAL
                ? newest(other -> other.isWith(login.remoteHost(), attempt.micros()))
                : null;
    }

    private @Nullable Slot newest(Predicate<Authentication> wanted) {
        Iterator<Slot> slots = oldestFirst.descendingIterator();
        for (int searched = 0; searched < SEARCHED && slots.hasNext(); searched++) {
            Slot slot = slots.next();
            if (wanted.test(slot.authentication)) {
                return slot;
            }
        }
        return null;
    }

    private void expire(long micros) {
        while (!oldestFirst.isEmpty()) {
            boolean full = oldestFirst.size() >= MAX_OPEN;
            if (!full && Math.abs(micros - oldestFirst.element().queuedMicros) <= IDLE_MICROS) {
                return;
            }
            Slot slot = oldestFirst.remove();
            if (full || Math.abs(micros - slot.usedMicros) > IDLE_MICROS) {
                byKey.remove(slot.key, slot);
                byClient.remove(slot.client, slot);
                slot.authentication.settle();
            } else {
                slot.queuedMicros = slot.usedMicros;
                oldestFirst.add(slot);
            }
        }
    }
}
