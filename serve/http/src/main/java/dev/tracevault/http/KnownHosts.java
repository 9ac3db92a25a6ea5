package dev.tracevault.http;

import dev.tracevault.model.IpAddress;
import java.util.Collection;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks a request's Host and Origin headers, so that another site's page cannot call this server. A page that points
 * its own name at this server (DNS rebinding) sends that name as Host. A page that calls the server directly sends its
 * own Origin.
 */
final class KnownHosts {
    private static final Pattern HOST = Pattern.compile("(?:\\[([^]]+)]|([^:]+))(?::\\d{1,5})?");

    private final Set<String> names;

    /** A name such as {@code *.example.org} matches any one label. IP addresses and localhost are always accepted. */
    KnownHosts(Collection<String> names) {
        this.names = Stream.concat(names.stream(), Stream.of("localhost"))
                .map(name -> name.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }

    void check(@Nullable String host, @Nullable String origin) {
        Matcher parts = HOST.matcher(Objects.requireNonNullElse(host, "").toLowerCase(Locale.ROOT));
        if (!parts.matches() || !isKnown(Objects.requireNonNullElse(parts.group(1), parts.group(2)))) {
            throw new HttpStatusException(
                    403, "the server does not know itself by this Host; start it with --server-name");
        }
        if (origin != null
                && !origin.equalsIgnoreCase("http://" + host)
                && !origin.equalsIgnoreCase("https://" + host)) {
            throw new HttpStatusException(403, "pages from another origin may not call this server");
        }
    }

    private boolean isKnown(String name) {
        return IpAddress.parse(name).isPresent()
                || names.contains(name)
                || names.contains(name.replaceFirst("^[^.]+", "*"));
    }
}
