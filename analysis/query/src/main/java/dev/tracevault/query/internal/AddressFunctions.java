package dev.tracevault.query.internal;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Subnet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The SQL functions of an address, for every engine. All give NULL for a NULL argument, and for text that is not an address.
 * It remembers recent answers, so it serves one thread.
 */
public final class AddressFunctions {
    private static final int MAX_REMEMBERED = 1 << 14;

    private final GeoDatabases geo;
    private final Map<String, Subnet> subnets = new HashMap<>();
    private final Map<String, Optional<String>> countries = new HashMap<>();
    private final Map<String, Optional<Long>> asNumbers = new HashMap<>();
    private @Nullable Function<IpAddress, Optional<String>> countryDatabase;
    private @Nullable Function<IpAddress, Optional<Long>> asDatabase;

    public AddressFunctions(GeoDatabases geo) {
        this.geo = geo;
    }

    public @Nullable Boolean inSubnet(@Nullable String ip, @Nullable String cidr) {
        if (cidr == null) {
            return null;
        }
        Subnet subnet = remembered(subnets, cidr, Subnet::parse);
        return address(ip).map(subnet::contains).orElse(null);
    }

    public @Nullable String subnet(@Nullable String ip, @Nullable Long v4Bits, @Nullable Long v6Bits) {
        if (v4Bits == null || v6Bits == null) {
            return null;
        }
        int v4Length = prefixLength("v4_bits", v4Bits, 32);
        int v6Length = prefixLength("v6_bits", v6Bits, 128);
        return address(ip)
                .map(address -> Subnet.around(address, address.ipv6() ? v6Length : v4Length)
                        .toString())
                .orElse(null);
    }

    public @Nullable String geoCountry(@Nullable String ip) {
        if (countryDatabase == null) {
            countryDatabase = geo.countries();
        }
        return lookUp(ip, countryDatabase, countries);
    }

    public @Nullable Long asn(@Nullable String ip) {
        if (asDatabase == null) {
            asDatabase = geo.asNumbers();
        }
        return lookUp(ip, asDatabase, asNumbers);
    }

    /** As {@link #asn}, but NULL where there is no database to ask. */
    public @Nullable Long tryAsn(@Nullable String ip) {
        return asDatabase != null || geo.hasAsNumbers() ? asn(ip) : null;
    }

    private static <T> @Nullable T lookUp(
            @Nullable String ip, Function<IpAddress, Optional<T>> database, Map<String, Optional<T>> answers) {
        return ip == null
                ? null
                : remembered(answers, ip, text -> address(text).flatMap(database))
                        .orElse(null);
    }

    private static <T> T remembered(Map<String, T> answers, String question, Function<String, T> answer) {
        if (answers.size() > MAX_REMEMBERED) {
            answers.clear();
        }
        return answers.computeIfAbsent(question, answer);
    }

    private static Optional<IpAddress> address(@Nullable String text) {
        return text == null ? Optional.empty() : IpAddress.parse(text);
    }

    private static int prefixLength(String name, long bits, int maxBits) {
        if (bits < 0 || bits > maxBits) {
            throw new TracevaultException("subnet: " + name + " must be from 0 to " + maxBits + ", not " + bits);
        }
        return (int) bits;
    }
}
