package dev.tracevault.vault.log;

import dev.tracevault.model.Digests;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.folder.Layout;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A file of the log that is damaged or missing, and that {@code repair} has yet to deal with.
 *
 * @param foundDigest SHA-256 of what the file holds now; empty if it is missing
 */
public record LogFault(Kind kind, long version, Path file, String foundDigest) {
    /** What the file is, and what readers can use in its place. */
    public enum Kind {
        ENTRY_WITH_COPY("the log entry", "its copy is used instead"),
        ENTRY_IN_CHECKPOINT("the log entry", "a checkpoint is used instead"),
        LOST_ENTRY("the log entry", "rows that its commit stored or rewrote are left out"),
        CHECKPOINT("the checkpoint", "the log entries are used instead"),
        COPY("the copy of a log entry", "the entry itself is intact");

        private final String noun;
        private final String consequence;

        Kind(String noun, String consequence) {
            this.noun = noun;
            this.consequence = consequence;
        }
    }

    static LogFault of(Kind kind, long version, Path file, Optional<byte[]> found) {
        return new LogFault(kind, version, file, digestOf(found));
    }

    LogFault as(Kind other) {
        return new LogFault(other, version, file, foundDigest);
    }

    /** Whether the file is still as it was found. */
    boolean persists(Layout layout) {
        return digestOf(layout.store().readIfPresent(file)).equals(foundDigest);
    }

    /** Whether it is an entry of which no intact copy is left. */
    public boolean isEntryGone() {
        return kind == Kind.LOST_ENTRY || kind == Kind.ENTRY_IN_CHECKPOINT;
    }

    /** Such as "the log entry log/0000000002.json is missing". */
    public String describe() {
        return kind.noun + " " + file + (foundDigest.isEmpty() ? " is missing" : " is damaged");
    }

    /** What is wrong, what follows from it, and what to do. */
    public String message() {
        return describe() + ", and " + kind.consequence + "; "
                + (kind == Kind.LOST_ENTRY ? DataFile.ADVICE : "run 'tracevault repair'");
    }

    private static String digestOf(Optional<byte[]> found) {
        return found.map(Digests::sha256Hex).orElse("");
    }
}
