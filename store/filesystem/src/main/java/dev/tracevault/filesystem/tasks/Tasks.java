package dev.tracevault.filesystem.tasks;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs work on a cluster. Functions and their items are serialised. Any task may run more than once, so each attempt
 * must write under a new name and return that name in its result. A job's {@code secrets} are sent separately,
 * encrypted.
 */
public interface Tasks extends AutoCloseable {
    /** The cluster module provides the implementation, through ServiceLoader. */
    interface Provider {
        /** The cluster is contacted only when there is work for it. */
        Tasks on(@Nullable String master);
    }

    /** An item whose task should run on one of the machines that hold its data. */
    interface Located {
        List<String> hosts();
    }

    interface Task<S, T, R> extends Serializable {
        R run(S secrets, T item) throws IOException;
    }

    /**
     * A shuffled record. Each reducer receives its parcels sorted by {@code order}, which is compared number by number.
     */
    record Parcel(int reducer, List<Long> order, Serializable content) implements Serializable {
        /** The value of {@code reducer} that sends a parcel to the {@link Relay}. */
        public static final int RELAY = -1;

        public Parcel(int reducer, long order, Serializable content) {
            this(reducer, List.of(order), content);
        }
    }

    /** Produces parcels a few at a time, so that they need not all be in memory. */
    interface Parcels extends Closeable {
        /** Returns the next parcels, or null at the end. */
        @Nullable
        List<Parcel> next() throws IOException;

        @Override
        default void close() throws IOException {}
    }

    /**
     * A single task that receives everything sent to {@link Parcel#RELAY}, in order, and produces parcels for the
     * reducers.
     */
    interface Relay extends Serializable {
        Parcels relay(Iterator<Serializable> contents);
    }

    interface Reducer<S, R> extends Serializable {
        R reduce(S secrets, int number, Iterator<Serializable> direct, Iterator<Serializable> relayed)
                throws IOException;
    }

    /** How much of this file one task should read. */
    long splitBytes(Path file) throws IOException;

    /** How many reducers a shuffle has. */
    int reducers();

    /** Runs one task for each item, and returns the results in the items' order. */
    <S extends Serializable, T extends Serializable, R extends Serializable> List<R> map(
            S secrets, List<T> items, Task<S, T, R> task);

    <S extends Serializable, T extends Serializable, R extends Serializable> List<R> shuffle(
            S secrets, List<T> items, Task<S, T, Parcels> mapper, @Nullable Relay relay, Reducer<S, R> reducer);

    /** How many bytes shuffles have written so far. */
    long shuffledBytes();

    @Override
    void close();
}
