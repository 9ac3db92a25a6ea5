package dev.tracevault.filesystem.tasks;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs work on a cluster. Functions and their items are serialised, and any task may run more than once, so a task must
 * name what it writes afresh and say so in its result. The {@code secrets} of a job travel apart from it, encrypted.
 */
public interface Tasks extends AutoCloseable {
    /** Found by ServiceLoader, in the cluster module. */
    interface Provider {
        /** The cluster is contacted only when there is work for it. */
        Tasks on(@Nullable String master);
    }

    /** An item that is best worked on near its data. */
    interface Located {
        List<String> hosts();
    }

    interface Task<S, T, R> extends Serializable {
        R run(S secrets, T item) throws IOException;
    }

    /** Something on its way to a reducer, which gets its parcels in {@code order}, compared number by number. */
    record Parcel(int reducer, List<Long> order, Serializable content) implements Serializable {
        /** For the relay. */
        public static final int RELAY = -1;

        public Parcel(int reducer, long order, Serializable content) {
            this(reducer, List.of(order), content);
        }
    }

    /** Makes parcels a few at a time, so that they need not all be in memory. */
    interface Parcels extends Closeable {
        /** Null at the end. */
        @Nullable
        List<Parcel> next() throws IOException;

        @Override
        default void close() throws IOException {}
    }

    /** The one task that sees everything sent to {@link Parcel#RELAY}, in order, and sends parcels on. */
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

    /** Returns the results in the items' order. */
    <S extends Serializable, T extends Serializable, R extends Serializable> List<R> map(
            S secrets, List<T> items, Task<S, T, R> task);

    <S extends Serializable, T extends Serializable, R extends Serializable> List<R> shuffle(
            S secrets, List<T> items, Task<S, T, Parcels> mapper, @Nullable Relay relay, Reducer<S, R> reducer);

    /** How many bytes shuffles have written so far. */
    long shuffledBytes();

    @Override
    void close();
}
