package dev.tracevault.ingest.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.ingest.input.Input;
import dev.tracevault.logs.LogFormats;
import dev.tracevault.logs.LogHead;
import dev.tracevault.logs.format.Line;
import dev.tracevault.logs.time.ZoneClues;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a log's name and first bytes say about its zone. The rest is not searched, so the choice costs a large log
 * nothing, and is the same for a file, a pipe and a cluster.
 *
 * @param family the same for the files that one log was rotated into, or {@link #NO_FAMILY}
 * @param machineZone null unless the log is this machine's own
 */
record LogStart(int family, ZoneClues clues, @Nullable ZoneId machineZone) {
    static final int NO_FAMILY = 0;

    /** What rotation and compression add to a name, as in {@code auth.log.2.gz} and {@code secure-20250309}. */
    private static final Pattern ROTATION_SUFFIX = Pattern.compile("(?:[.-]\\d+){0,4}(?:\\.(?:gz|bz2|xz|zst|lz4))?$");

    /** The names that machines have until someone names them. */
    private static final Set<String> GENERIC_HOSTS = Set.of(
            "localhost",
            "ubuntu",
            "debian",
            "fedora",
            "centos",
            "archlinux",
            "alpine",
            "kali",
            "raspberrypi",
            "nixos",
            "freebsd",
            "openwrt",
            "linux",
            "server",
            "host",
            "vagrant");

    static LogStart of(LogFormats formats, @Nullable LocalMachine machine, String fullName, byte[] bytes) {
        Optional<LogHead> head = LogHead.of(formats, Arrays.copyOf(bytes, Math.min(bytes.length, Input.HEAD_BYTES)));
        String host = head.map(lines -> lines.firstEntry().host()).orElse("");
        boolean isGeneric = host.isEmpty() || GENERIC_HOSTS.contains(shortName(host));
        boolean isPipe = fullName.equals("standard input") || fullName.startsWith("/dev/");
        boolean isOwn = false;
        if (machine != null && head.isPresent()) {
            String name = machine.name();
            // A syslog daemon that also receives other hosts' lines may begin a file with one of those.
            isOwn = fullName.startsWith(machine.logFolder() + "/")
                    ? isSameHost(host, name) || hasLineOf(head.get(), name)
                    : isSameHost(host, name) && (isPipe || !isGeneric);
        }
        // An upload's sender chooses its name, and so must not be able to join the family of a file on this machine.
        boolean isUpload = machine == null;
        int family = isGeneric && (isPipe || isUpload) ? NO_FAMILY : Objects.hash(host, stemOf(fullName), isUpload);
        ZoneClues clues = ZoneClues.in(new String(bytes, UTF_8), host);
        return new LogStart(family, clues, machine != null && isOwn ? machine.zone() : null);
    }

    /** The name that the log had before it was rotated. */
    static String stemOf(String fullName) {
        return ROTATION_SUFFIX.matcher(fullName).replaceFirst("");
    }

    private static boolean hasLineOf(LogHead head, String name) {
        return head.lines().stream()
                .map(Line::entry)
                .anyMatch(entry -> entry != null && isSameHost(entry.host(), name));
    }

    /** Either name may lack its domain. */
    private static boolean isSameHost(String one, String other) {
        return !one.isEmpty()
                && (one.equalsIgnoreCase(other)
                        || one.equalsIgnoreCase(shortName(other))
                        || other.equalsIgnoreCase(shortName(one)));
    }

    private static String shortName(String host) {
        return host.substring(0, (host + ".").indexOf('.')).toLowerCase(Locale.ROOT);
    }
}
