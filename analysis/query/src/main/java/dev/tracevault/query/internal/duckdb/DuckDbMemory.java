package dev.tracevault.query.internal.duckdb;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How much memory DuckDB may have in this process. The launcher gives one amount for all databases together. In another
 * program, which may keep any number open, each may have what the process's limits leave beside the heap.
 */
public final class DuckDbMemory {
    /** With less, even small queries fail. */
    private static final long MIN_SHARE_BYTES = 64L << 20;

    /** For Java's classes, compiled code and threads. */
    private static final long JAVA_RESERVE_BYTES = 256L << 20;

    private static final Duration MAX_WAIT = Duration.ofMinutes(5);
    private static final @Nullable MemoryPool SHARED = poolFromLauncher();

    private DuckDbMemory() {}

    /** The limit for each of {@code databases} that should be able to run at once. */
    public static long share(int databases) {
        if (SHARED == null) {
            return bytesOutsideHeap();
        }
        return Math.min(SHARED.totalBytes(), Math.max(MIN_SHARE_BYTES, SHARED.totalBytes() / databases));
    }

    static MemoryPool.Reservation reserve(long bytes) {
        return (SHARED == null ? new MemoryPool((int) (bytesOutsideHeap() >> 20), MAX_WAIT) : SHARED).reserve(bytes);
    }

    private static @Nullable MemoryPool poolFromLauncher() {
        Integer mib = Integer.getInteger("tracevault.memory.duckdbMib");
        return mib == null ? null : new MemoryPool(Math.max(1, mib), MAX_WAIT);
    }

    private static long bytesOutsideHeap() {
        // Java takes the cgroup's limit into account here.
        long limit =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        limit = Math.min(limit, readProcNumber("limits", "Max data size").orElse(limit));
        // A heap that could fill the limit by itself is evidently not expected to.
        long free = limit - Math.min(Runtime.getRuntime().maxMemory(), limit / 2);
        OptionalLong addressSpace = readProcNumber("limits", "Max address space");
        if (addressSpace.isPresent()) {
            // The whole heap's addresses are among those in use.
            free = Math.min(
                    free, addressSpace.getAsLong() - readProcNumber("status", "VmSize:").orElse(0) * 1024);
        }
        return Math.max(MIN_SHARE_BYTES, (free - JAVA_RESERVE_BYTES) / 8 * 7);
    }

    /** From one of Linux's files about this process; empty elsewhere, and for "unlimited". */
    private static OptionalLong readProcNumber(String file, String label) {
        try {
            Matcher number = Pattern.compile(label + "\\s+(\\d{1,18})\\s")
                    .matcher(Files.readString(Path.of("/proc/self", file)));
            return number.find() ? OptionalLong.of(Long.parseLong(number.group(1))) : OptionalLong.empty();
        } catch (IOException notLinux) {
            return OptionalLong.empty();
        }
    }
}
