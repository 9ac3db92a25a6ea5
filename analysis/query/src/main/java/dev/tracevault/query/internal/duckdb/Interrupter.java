package dev.tracevault.query.internal.duckdb;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.duckdb.DuckDBConnection;

/**
 * Stops whatever a connection is doing, from any thread.
 *
 * <p>The driver has no public way to do so. {@code Statement.cancel()} does nothing while rows are fetched, and {@code
 * Connection.close()} waits for the fetch. So this calls the native function behind both, which needs no lock.
 */
final class Interrupter implements AutoCloseable {
    private static final Duration REPEAT_INTERVAL = Duration.ofMillis(20);

    private final Method nativeInterrupt;
    private final Object nativeConnection;
    private boolean isStarted;
    private boolean isClosed;

    Interrupter(DuckDBConnection connection) {
        try {
            Field reference = DuckDBConnection.class.getDeclaredField("connRef");
            reference.setAccessible(true);
            nativeConnection = reference.get(connection);
            nativeInterrupt = Class.forName("org.duckdb.DuckDBNative")
                    .getDeclaredMethod("duckdb_jdbc_interrupt", ByteBuffer.class);
            nativeInterrupt.setAccessible(true);
        } catch (ReflectiveOperationException e) {
            throw unsuitableDriver(e);
        }
    }

    /**
     * Interrupts the connection repeatedly until {@link #close}, because DuckDB forgets an interrupt whenever it begins
     * a statement.
     */
    synchronized void start() {
        if (!isStarted) {
            isStarted = true;
            Thread repeater = new Thread(this::repeat, "duckdb-interrupter");
            repeater.setDaemon(true);
            repeater.start();
        }
    }

    /** Call this before closing the connection, which frees the memory that an interrupt writes to. */
    @Override
    public synchronized void close() {
        isClosed = true;
    }

    private void repeat() {
        while (interruptIfOpen()) {
            LockSupport.parkNanos(REPEAT_INTERVAL.toNanos());
        }
    }

    private synchronized boolean interruptIfOpen() {
        try {
            if (!isClosed) {
                nativeInterrupt.invoke(null, nativeConnection);
            }
            return !isClosed;
        } catch (ReflectiveOperationException e) {
            throw unsuitableDriver(e);
        }
    }

    private static LinkageError unsuitableDriver(ReflectiveOperationException cause) {
        return new LinkageError("this version of DuckDB's driver cannot be interrupted", cause);
    }
}
