package dev.tracevault.collector.receive;

import static dev.tracevault.collector.receive.LogPositions.NONE;

import dev.tracevault.collector.health.FailureLog;
import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.collector.spool.SpoolRecord.FollowRecord;
import dev.tracevault.collector.spool.SpoolRecord.FollowedLines;
import dev.tracevault.ingest.input.OversizeException;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows a log across rotation and truncation. Files are recognised by their content, not their names. Each poll reads
 * what is new in the rotated files, oldest first, and then in the log itself, so a restart needs no special handling.
 */
public final class FileFollower implements Receiver {
    private static final Duration INTERVAL = Duration.ofMillis(200);

    /** A file that has not changed for this long is no longer in the middle of a line, or of being copied. */
    private static final Duration SETTLED = Duration.ofSeconds(2);

    /**
     * How long a rotated or deleted file is still read. A program goes on writing to it until it is told to reopen its
     * log.
     */
    private static final Duration LINGER = Duration.ofMinutes(1);

    /** A file is looked for this many times, because one listing can miss a file that is being renamed. */
    private static final int SEARCHES = 3;

    private final Path file;
    private final Intake intake;
    private final LogPositions positions;
    private final Poller poller;
    private final List<OpenLog> replaced = new ArrayList<>();

    /** The rotated files that have nothing unread, with their slots. */
    private final Map<RotatedFile.State, Integer> finished = new HashMap<>();

    /** Slots whose lines are no longer under the followed name, with how often they have been looked for elsewhere. */
    private final Map<Integer, Integer> sought = new HashMap<>();

    private @Nullable OpenLog live;
    private @Nullable Instant shorterSince;
    private int liveSlot;
    private boolean isUnsettled;

    /** @param saved the spool's latest record of lines under each name */
    public FileFollower(Path file, Map<String, FollowRecord> saved, Intake intake)
            throws IOException, InterruptedException {
        if (Files.isDirectory(file)) {
            throw new TracevaultException(file + " is a folder; use --watch for folders");
        }
        this.file = file;
        this.intake = intake;
        this.positions = new LogPositions(file, saved, intake);
        if (!positions.wereSaved() && !LogHistory.mark(file, (FollowedLines) saved.get(file.toString()), positions)) {
            reportGone();
        }
        this.liveSlot = positions.current();
        this.poller =
                new Poller(INTERVAL, new FailureLog("Following " + file, intake.log()), this::poll, () -> isUnsettled);
    }

    @Override
    public String description() {
        return "lines of " + file;
    }

    @Override
    public void close() throws IOException {
        if (!poller.finish()) {
            intake.log().accept("Warning: " + file + " is not read to its end; the next start goes on with it");
            return;
        }
        retireLive();
        for (OpenLog open : replaced) {
            open.close();
        }
    }

    private void poll() throws IOException, InterruptedException {
        isUnsettled = false;
        // The log is opened before the rotated files are listed, so that the list has every older file.
        IOException unopened = openLive();
        List<RotatedFile> rotated = RotatedFile.listBeside(file);
        Set<Integer> present = new HashSet<>();
        readReplaced(rotated, present);
        try {
            for (RotatedFile older : rotated) {
                present.add(readRotated(older));
            }
        } catch (NoSuchFileException rotatedAgain) {
            isUnsettled = true;
            return;
        }
        finished.keySet()
                .retainAll(Set.copyOf(rotated.stream().map(RotatedFile::state).toList()));
        present.add(readLive());
        positions.setPresent(present);
        search(present);
        if (unopened != null && !(unopened instanceof NoSuchFileException && !replaced.isEmpty())) {
            throw FileErrors.cannot("read", file, unopened);
        }
    }

    /** Returns the reason if the log cannot be opened. That must not keep the rotated files from being read. */
    private @Nullable IOException openLive() {
        try {
            Object key = OpenLog.keyOf(file);
            if (live == null || !live.hasKey(key)) {
                retireLive();
                live = OpenLog.open(file, key);
            }
            return null;
        } catch (IOException e) {
            retireLive();
            return e;
        }
    }

    private void retireLive() {
        if (live != null) {
            replaced.add(live);
            live = null;
        }
    }

    /** Reads the files that had the followed name and have been deleted or moved out of sight. */
    private void readReplaced(List<RotatedFile> rotated, Set<Integer> present)
            throws IOException, InterruptedException {
        for (OpenLog open : List.copyOf(replaced)) {
            Duration quiet = open.quietTime();
            if (rotated.stream()
                    .noneMatch(older ->
                            older.hasRotationName() && open.hasKey(older.state().key()))) {
                OpenLog.Progress progress = read(open, open.findIn(positions), quiet.compareTo(SETTLED) > 0);
                present.add(progress.slot());
                isUnsettled |= progress.hasRest();
            }
            if (quiet.compareTo(LINGER) > 0) {
                replaced.remove(open);
                open.close();
            }
        }
    }

    /** Returns the file's slot in {@link LogPositions}. */
    private int readRotated(RotatedFile older) throws NoSuchFileException, InterruptedException {
        Integer known = finished.get(older.state());
        if (known != null) {
            return known;
        }
        boolean isSettled =
                Duration.between(older.state().modified(), Instant.now()).abs().compareTo(SETTLED) > 0;
        OpenLog.Progress progress = new OpenLog.Progress(NONE, false);
        try (OpenLog open = older.open()) {
            OpenLog.Match match = open.findIn(positions);
            if (match.slot() == NONE && !older.hasRotationName()) {
                return NONE;
            }
            progress = read(open, match, isSettled);
        } catch (NoSuchFileException renamed) {
            throw renamed;
        } catch (IOException | OversizeException e) {
            if (!isSettled) {
                progress = new OpenLog.Progress(NONE, true);
            } else if (older.hasRotationName() && !older.isBeingCompressed()) {
                reportGap("cannot read all of " + older.path() + ", so lines of it may be missed: " + e.getMessage());
            }
        }
        if (progress.hasRest()) {
            isUnsettled = true;
        } else {
            finished.put(older.state(), progress.slot());
        }
        return progress.slot();
    }

    private OpenLog.Progress read(OpenLog open, OpenLog.Match match, boolean isSettled)
            throws IOException, InterruptedException {
        return match.isShorter()
                ? new OpenLog.Progress(match.slot(), false)
                : open.spoolLines(positions, match.slot(), isSettled);
    }

    /** Returns the file's slot in {@link LogPositions}. */
    private int readLive() throws IOException, InterruptedException {
        int slot = NONE;
        OpenLog open = live;
        if (open != null) {
            OpenLog.Match match = open.findIn(positions);
            if (match.isShorter()) {
                // Either a longer copy is being written over it, or it is a new log that begins like an old one.
                shorterSince = shorterSince == null ? Instant.now() : shorterSince;
                if (Instant.now().isBefore(shorterSince.plus(SETTLED))) {
                    isUnsettled = true;
                    return match.slot();
                }
            }
            shorterSince = null;
            slot = open.spoolLines(positions, match.isShorter() ? NONE : match.slot(), false)
                    .slot();
        }
        if (liveSlot != NONE && liveSlot != slot) {
            sought.put(liveSlot, 0);
        }
        liveSlot = slot;
        if (slot != NONE && slot != positions.current()) {
            positions.setCurrent(slot);
        }
        return slot;
    }

    private void search(Set<Integer> present) throws InterruptedException {
        sought.keySet().removeAll(present);
        for (int slot : List.copyOf(sought.keySet())) {
            if (sought.merge(slot, 1, Integer::sum) == SEARCHES) {
                sought.remove(slot);
                reportGone();
                if (slot == positions.current()) {
                    positions.setCurrent(NONE);
                }
            }
        }
        isUnsettled |= !sought.isEmpty();
    }

    private void reportGone() {
        reportGap(file + " was truncated or rotated away, and no file beside it has its last lines;"
                + " any that came after them were missed. Keep rotated files in its folder, and for longer");
    }

    private void reportGap(String warning) {
        intake.counters().add(FollowRecord.INPUT, null, SenderCounters.Count.SEQUENCE_GAPS, 1);
        intake.log().accept("Warning: " + warning);
    }
}
