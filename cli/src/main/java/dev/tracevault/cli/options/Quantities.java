package dev.tracevault.cli.options;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.model.scope.TimeText;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the lengths of time, sizes and addresses that options take. */
public final class Quantities {
    private static final Duration LONGEST = Duration.ofDays(36_525);
    private static final Duration SHORTEST_RETENTION = Duration.ofHours(1);
    private static final Pattern SIZE =
            Pattern.compile("(\\d{1,15}(?:\\.\\d+)?) ?(?:([KMGTP])(i?)B?|B)", Pattern.CASE_INSENSITIVE);
    private static final Pattern ADDRESS = Pattern.compile("(?:\\[(.+)]:|([^:]*):)?(\\d{1,5})");

    private Quantities() {}

    public static Duration duration(String option, String text) {
        return TimeText.duration(text)
                .filter(length -> !length.isZero() && length.compareTo(LONGEST) <= 0)
                .orElseThrow(() -> new UsageException(
                        option + " takes a length of time such as 30s, 5m, 2h, 90d or 1w, up to 100 years, not '" + text
                                + "'"));
    }

    /** Reads the age at which data expires. Under an hour is refused, since 6m was probably meant as six months. */
    public static Duration retention(String option, String text) {
        Duration age = duration(option, text);
        if (age.compareTo(SHORTEST_RETENTION) < 0) {
            throw new UsageException(option + " takes an age of at least 1h, not '" + text
                    + "'; m is minutes, so give months in days, such as 180d");
        }
        return age;
    }

    /** 1K is 1,000 bytes, and 1Ki is 1,024. */
    public static long bytes(String option, String text) {
        Matcher parts = SIZE.matcher(text);
        if (!parts.matches()) {
            throw new UsageException(
                    option + " takes a size with its unit, such as 500G, 20M or 1TiB, not '" + text + "'");
        }
        int power =
                parts.group(2) == null ? 0 : 1 + "KMGTP".indexOf(parts.group(2).toUpperCase(Locale.ROOT));
        return (long) (Double.parseDouble(parts.group(1))
                * Math.pow(power > 0 && !parts.group(3).isEmpty() ? 1024 : 1000, power));
    }

    public static void checkMetastore(@Nullable URI uri) {
        if (uri != null && (!"thrift".equals(uri.getScheme()) || uri.getHost() == null || uri.getPort() > 65_535)) {
            throw new UsageException("--metastore takes one thrift://HOST[:PORT], not '" + uri + "'");
        }
    }

    /** Reads HOST:PORT. A port alone is on loopback. */
    public static InetSocketAddress address(String option, String text) {
        Matcher parts = ADDRESS.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(3)) > 65_535) {
            throw new UsageException(option + " takes HOST:PORT, [IPV6]:PORT or PORT, not '" + text + "'");
        }
        String host = Stream.of(parts.group(1), parts.group(2))
                .filter(name -> name != null && !name.isEmpty())
                .findFirst()
                .orElse("127.0.0.1");
        InetSocketAddress address = new InetSocketAddress(host, Integer.parseInt(parts.group(3)));
        if (address.isUnresolved()) {
            throw new UsageException(option + " names the unknown host " + host);
        }
        return address;
    }
}
