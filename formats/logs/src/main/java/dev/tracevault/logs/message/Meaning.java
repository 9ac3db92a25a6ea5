package dev.tracevault.logs.message;

/** What one line says, taken by itself. */
public sealed interface Meaning permits Event, Remark, Meaning.Repeat {
    /** Whether the line can change how later ones are counted. */
    default boolean affectsLaterLines() {
        return true;
    }

    /** The host's previous message came this many times more. */
    record Repeat(long times) implements Meaning {}
}
