package dev.tracevault.model.scope;

import java.io.Serializable;

/** Whole numbers from {@code first} to {@code last}, both included. Times are microseconds since 1970. */
public record Bounds(long first, long last) implements Serializable {
    public static final Bounds ALL = new Bounds(Long.MIN_VALUE, Long.MAX_VALUE);
    public static final Bounds NONE = new Bounds(Long.MAX_VALUE, Long.MIN_VALUE);

    public boolean isAll() {
        return encloses(ALL);
    }

    public boolean isEmpty() {
        return first > last;
    }

    public boolean contains(long value) {
        return first <= value && value <= last;
    }

    public boolean encloses(Bounds other) {
        return first <= other.first && other.last <= last;
    }

    public boolean overlaps(Bounds other) {
        return Math.max(first, other.first) <= Math.min(last, other.last);
    }

    public Bounds within(Bounds other) {
        return new Bounds(Math.max(first, other.first), Math.min(last, other.last));
    }

    /** The smallest bounds that enclose both these and the other. */
    public Bounds with(Bounds other) {
        return new Bounds(Math.min(first, other.first), Math.max(last, other.last));
    }

    /** Extends both ends by a margin. The bounds must be far enough from the limits of a long not to overflow. */
    public Bounds widened(long margin) {
        return new Bounds(first - margin, last + margin);
    }
}
