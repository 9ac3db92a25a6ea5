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
 * Decides how much memory DuckDB may use in this process. The launcher sets one budget, which all open databases share.
 * A program that uses the library has no such budget, so each database may use what the process's limits leave outside
 * the heap.
 */
public final class DuckDbMemory {
    /** With less memory than this, even small queries fail. */
    private static final long MIN_SHARE_BYTES = 64L << 20;

    /** Memory that is left for Java's classes, compiled code and threads. */
    private static final long JAVA_RESERVE_BYTES = 256L << 20;

    private static final Duration MAX_WAIT = Duration.ofMinutes(5);
    private static final @Nullable MemoryPool SHARED = poolFromLauncher();

    private DuckDbMemory() {}

    /** The memory limit for one database, if this many databases are to run at once. */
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
        // Count the heap as at most half of the limit: a larger maximum is unlikely to be reached.
        long free = limit - Math.min(Runtime.getRuntime().maxMemory(), limit / 2);
        OptionalLong addressSpace = readProcNumber("limits", "Max address space");
        if (addressSpace.isPresent()) {
            // VmSize already includes the address space that is reserved for the whole heap.
            free = Math.min(
                    free,
                    addressSpace.getAsLong()
                            - readProcNumber("status", "VmSize:").orElse(0) * 1024);
        }
        return Math.max(MIN_SHARE_BYTES, (free - JAVA_RESERVE_BYTES) / 8 * 7);
    }

    /**
     * Reads the number after a label in a file of /proc/self. Empty on other systems, and if the value is "unlimited".
     */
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
