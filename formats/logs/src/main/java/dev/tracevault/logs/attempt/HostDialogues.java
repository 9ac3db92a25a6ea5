package dev.tracevault.logs.attempt;

import dev.tracevault.logs.message.Event;
import dev.tracevault.logs.message.Event.Kind;
import dev.tracevault.logs.message.Login;
import dev.tracevault.logs.message.Remark;
import dev.tracevault.logs.message.SudoCommand;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One host's open dialogues. It finds the one that each line belongs to, and ends those that have gone quiet. */
public final class HostDialogues {
    /** Longer than sshd and sudo wait for a password. */
    static final long IDLE_MICROS = TimeUnit.MINUTES.toMicros(15);

    static final int MAX_OPEN = 16_384;

    /** PAM delays the verdict on a wrong password by about two seconds. */
    private static final long PASSWORD_VERDICT_MICROS = TimeUnit.SECONDS.toMicros(5);

    /** How many of the newest dialogues are searched for one that a line from another process belongs to. */
    private static final int SEARCHED = 64;

    private static final class Slot {
        final String key;
        final Dialogue dialogue;
        long queuedMicros;
        long usedMicros;

        Slot(String key, Dialogue dialogue, long micros) {
            this.key = key;
            this.dialogue = dialogue;
            this.queuedMicros = micros;
        }
    }

    private final Consumer<Attempt> rows;
    private final Map<String, Slot> byKey = new HashMap<>();
    private final Deque<Slot> oldestFirst = new ArrayDeque<>();
    private final AcceptedLogins logins;
    private final SudoCommands commands;

    public HostDialogues(Consumer<Attempt> rows) {
        this.rows = rows;
        this.logins = new AcceptedLogins(rows);
        this.commands = new SudoCommands(rows);
    }

    /** {@code remarks} hears what the summary should say of the line. */
    public void accept(Event event, String pid, Attempt attempt, Consumer<Remark> remarks) {
        expire(attempt.micros());
        SudoCommand command = event.command();
        if (event.kind() == Kind.SESSION) {
            Slot slot = byKey.get(keyOf(event.login(), pid));
            logins.sessionOpened(pid, slot == null ? attempt : slot.dialogue.withClient(attempt));
        } else if (command == null) {
            addToDialogue(event, pid, attempt);
            if (event.kind() == Kind.SUCCESS) {
                logins.accepted(pid, attempt);
            }
        } else if (commands.exited(command, attempt)) {
            remarks.accept(Remark.SUDO_EXIT);
        } else {
            addToDialogue(event, pid, attempt);
            commands.started(command, attempt);
            if (command.withoutExitStatus() != null) {
                remarks.accept(Remark.UNMATCHED_SUDO_EXIT);
            }
        }
    }

    /** Takes a line that reports no attempt, but may end one. */
    public void accept(Remark remark, String pid, long micros) {
        if (remark == Remark.SUDO_EXIT) {
            commands.splitLineExited();
        } else if (remark == Remark.DISCONNECT) {
            Slot slot = byKey.get(pid);
            if (slot != null) {
                slot.dialogue.end(micros);
            }
        }
    }

    public void expectSession(StoredLogin login) {
        logins.expectSession(login);
    }

    /** Writes every attempt that is held back. A later line about one of them adds nothing. */
    public void flush() {
        oldestFirst.forEach(slot -> slot.dialogue.flush());
        logins.flush();
        commands.flush();
    }

    private void addToDialogue(Event event, String pid, Attempt attempt) {
        Login login = event.login();
        String key = keyOf(login, pid);
        Slot slot = byKey.get(key);
        if (slot == null) {
            slot = sameConnection(event, attempt);
        }
        if (slot == null) {
            slot = new Slot(key, new Dialogue(rows, key.equals(pid)), attempt.micros());
            byKey.put(key, slot);
            oldestFirst.add(slot);
        }
        slot.usedMicros = attempt.micros();
        slot.dialogue.settleUnlessAbout(event.kind(), attempt);
        if (mayFollowPam(event) && slot.dialogue.lacksPamFailure(event.kind())) {
            // For keyboard-interactive logins, sshd runs PAM in a child process.
            Dialogue own = slot.dialogue;
            long maxMicros =
                    login.usesPassword() && !login.isInteractive() ? PASSWORD_VERDICT_MICROS : Dialogue.GRACE_MICROS;
            Slot child = newest(
                    other -> other != own && other.isOnlyPam() && other.holds(Kind.PAM_FAILURE, attempt, maxMicros));
            if (child != null) {
                own.adoptFrom(child.dialogue);
            }
        }
        slot.dialogue.accept(event, attempt);
    }

    /** sudo and su often log without a process id, and other services keep one process for all their clients. */
    private static String keyOf(Login login, String pid) {
        return switch (login.service()) {
            case Login.SSHD -> pid.isEmpty() ? "from " + login.peer().address() : pid;
            case Login.SU -> "su to " + login.targetUser();
            case Login.SUDO -> "sudo by " + login.user();
            default -> login.service() + " " + login.user() + " " + login.peer();
        };
    }

    private static boolean mayFollowPam(Event event) {
        return event.login().service().equals(Login.SSHD)
                && switch (event.kind()) {
                    case PAM_REFUSAL, DEPARTURE -> true;
                    case FAILURE, SUCCESS -> event.login().usesPassword();
                    default -> false;
                };
    }

    /** sshd serves one connection with several processes. */
    private @Nullable Slot sameConnection(Event event, Attempt attempt) {
        Login login = event.login();
        if (event.kind() == Kind.PAM_FAILURE && login.user() == null) {
            return newest(other -> other.holds(Kind.ARRIVAL, attempt, Dialogue.GRACE_MICROS));
        }
        return login.peer().port() >= 0 && event.kind() != Kind.ARRIVAL
                ? newest(other -> other.isWith(login.peer(), attempt.micros()))
                : null;
    }

    private @Nullable Slot newest(Predicate<Dialogue> wanted) {
        Iterator<Slot> slots = oldestFirst.descendingIterator();
        for (int searched = 0; searched < SEARCHED && slots.hasNext(); searched++) {
            Slot slot = slots.next();
            if (wanted.test(slot.dialogue)) {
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
                byKey.remove(slot.key);
                slot.dialogue.settle();
            } else {
                slot.queuedMicros = slot.usedMicros;
                oldestFirst.add(slot);
            }
        }
    }
}
