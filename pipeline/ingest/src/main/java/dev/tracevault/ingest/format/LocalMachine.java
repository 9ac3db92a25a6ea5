package dev.tracevault.ingest.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** The machine that reads logs, some of which may be its own. */
public interface LocalMachine extends Serializable {
    /** Empty if it is not known. */
    String name();

    ZoneId zone();

    /** The folder in which its syslog daemon writes. */
    default Path logFolder() {
        return Path.of("/var/log");
    }

    /** The machine that this process runs on. It looks nothing up until it is asked. */
    final class Actual implements LocalMachine {
        private static final long serialVersionUID = 1;

        private @Nullable String name;

        @Override
        public synchronized String name() {
            if (name == null) {
                name = readName();
            }
            return name;
        }

        /** Java's own way to get the name asks DNS, which can take many seconds. */
        private static String readName() {
            Path linux = Path.of("/proc/sys/kernel/hostname");
            try (InputStream in = Files.isReadable(linux)
                    ? Files.newInputStream(linux)
                    : new ProcessBuilder("uname", "-n").start().getInputStream()) {
                return new String(in.readAllBytes(), UTF_8).strip();
            } catch (IOException e) {
                return "";
            }
        }

        @Override
        public ZoneId zone() {
            return ZoneId.systemDefault();
        }
    }
}
