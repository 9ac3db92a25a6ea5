package dev.tracevault.query.internal.duckdb;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import org.duckdb.DuckDBWritableVector;

/**
 * Direct access to a DuckDB vector's memory, in the layout of its C API. The driver's own setters take a lock for each
 * number and allocate an array for each string, which costs more than reading and decrypting the values.
 */
final class RawVector {
    /** The length that marks a string as NULL. */
    static final long NO_TEXT = -1;

    private static final VarHandle DATA;
    private static final VarHandle VALIDITY;
    private static final VarHandle REFERENCE;
    private static final MethodHandle ASSIGN_STRINGS;

    static {
        try {
            Class<?> vector = DuckDBWritableVector.class;
            MethodHandles.Lookup driver = MethodHandles.privateLookupIn(vector, MethodHandles.lookup());
            DATA = driver.findVarHandle(vector, "data", ByteBuffer.class);
            VALIDITY = driver.findVarHandle(vector, "validity", ByteBuffer.class);
            REFERENCE = driver.findVarHandle(vector, "vectorRef", ByteBuffer.class);
            ASSIGN_STRINGS = driver.findStatic(
                    driver.findClass("org.duckdb.DuckDBBindings"),
                    "duckdb_vector_assign_string_elements",
                    MethodType.methodType(
                            void.class, ByteBuffer.class, long.class, byte[].class, long[].class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this version of DuckDB's driver lays out its vectors differently", e);
        }
    }

    private final DuckDBWritableVector vector;

    RawVector(DuckDBWritableVector vector) {
        this.vector = vector;
    }

    /** The values of a vector of fixed width, in native byte order. */
    ByteBuffer data() {
        return (ByteBuffer) DATA.get(vector);
    }

    /** Sets the validity mask: one bit for each row, which is 1 unless the value is NULL. */
    void setValidity(long[] words) {
        ((ByteBuffer) VALIDITY.get(vector)).asLongBuffer().put(words);
    }

    /** Sets all rows' strings from their concatenated UTF-8 bytes and the length of each. */
    void setText(byte[] utf8, int totalBytes, long[] lengths) {
        try {
            ASSIGN_STRINGS.invokeExact((ByteBuffer) REFERENCE.get(vector), 0L, utf8, lengths, totalBytes);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
