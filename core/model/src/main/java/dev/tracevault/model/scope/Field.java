package dev.tracevault.model.scope;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.ProtocolName;
import dev.tracevault.model.TracevaultException;
import java.net.IDN;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a scope can filter by. */
public enum Field {
    HOST,
    SRC,
    DST,
    PORT,
    PROTOCOL,
    SENSOR,
    EXPORTER,
    INTERFACE,
    USER,
    NAME,
    /** Takes {@link SearchTerm}s, each of which is looked for in every column that can hold its kind. */
    SEARCH;

    /** The fields that are flags of the command line and parameters of the API. */
    public static final List<Field> OPTIONS =
            Stream.of(values()).filter(field -> field != SEARCH).toList();

    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,10})(?:-(\\d{1,10}))?");

    /** A log names its exporter. Digits with dots between them are a mistyped address. */
    private static final Pattern EXPORTER_NAME = Pattern.compile("(?!\\d*\\.[\\d.]*$)\\w[\\w.-]*");

    private static final Pattern DOMAIN = Pattern.compile("([a-z0-9_-]++(?:\\.[a-z0-9_-]++)*+)\\.?");

    /** The numbers that a canonical value of {@link #PORT}, {@link #PROTOCOL} or {@link #INTERFACE} stands for. */
    public static Bounds numbers(String value) {
        Matcher parts = NUMBERS.matcher(value);
        return parts.matches()
                ? new Bounds(
                        Long.parseLong(parts.group(1)), Long.parseLong(parts.group(parts.group(2) == null ? 1 : 2)))
                : Bounds.NONE;
    }

    /** Whether the field selects who observed the traffic, rather than which traffic it was. */
    public boolean choosesObservers() {
        return this == SENSOR || this == EXPORTER || this == INTERFACE;
    }

    /** Splits what a user typed at commas. Names and search terms are not split, as they may contain commas. */
    List<String> split(String typed) {
        return this == SENSOR || this == USER || this == SEARCH
                ? List.of(typed)
                : Stream.of(typed.split(",", -1)).map(String::strip).toList();
    }

    /** Returns the value in the form that tables hold, or empty if it is not valid for this field. */
    Optional<String> canonical(String value) {
        return switch (this) {
            case HOST, SRC, DST -> subnet(value);
            case EXPORTER -> subnet(value).or(() -> Optional.of(value).filter(EXPORTER_NAME.asMatchPredicate()));
            case PORT -> numbersUpTo(value, 65_535);
            case PROTOCOL ->
                ProtocolName.parse(value)
                        .map(protocol -> Integer.toString(protocol.number()))
                        .or(() -> numbersUpTo(value, 255));
            case INTERFACE -> numbersUpTo(value, 0xFFFF_FFFFL);
            case SENSOR, USER -> Optional.of(value).filter(name -> !name.isEmpty());
            case NAME -> domain(value);
            case SEARCH -> SearchTerm.parse(value).map(SearchTerm::toString);
        };
    }

    String allowedValues() {
        return switch (this) {
            case HOST, SRC, DST -> "an address, or a subnet such as 10.0.0.0/8";
            case EXPORTER -> "an address, a subnet such as 10.0.0.0/8, or a name";
            case PORT -> "a port from 0 to 65535, or a range such as 6000-6063";
            case PROTOCOL -> "an IP protocol's number, or a name such as tcp, udp or icmp";
            case INTERFACE -> "an interface's SNMP index";
            case SENSOR, USER -> "a name";
            case NAME -> "a domain such as example.com";
            case SEARCH -> "a kind and a value, such as domain:example.com";
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private static Optional<String> subnet(String value) {
        try {
            Subnet subnet = unmapped(Subnet.parse(value));
            return Optional.of(
                    subnet.prefixLength() == subnet.network().bits()
                            ? subnet.network().toString()
                            : subnet.toString());
        } catch (TracevaultException notASubnet) {
            return Optional.empty();
        }
    }

    /** Tables hold ::ffff:192.0.2.1 as the IPv4 address that it stands for. */
    private static Subnet unmapped(Subnet subnet) {
        IpAddress network = subnet.network();
        return network.ipv6() && network.high() == 0 && network.low() >>> Integer.SIZE == 0xFFFF
                ? new Subnet(new IpAddress(false, 0, network.low() & 0xFFFF_FFFFL), subnet.prefixLength() - 96)
                : subnet;
    }

    private static Optional<String> numbersUpTo(String value, long greatest) {
        return Optional.of(value)
                .filter(text -> !numbers(text).isEmpty() && numbers(text).last() <= greatest);
    }

    private static Optional<String> domain(String value) {
        try {
            Matcher domain = DOMAIN.matcher(
                    IDN.toASCII(value.replaceFirst("^\\*?\\.", "")).toLowerCase(Locale.ROOT));
            return domain.matches() ? Optional.of(domain.group(1)) : Optional.empty();
        } catch (IllegalArgumentException notADomain) {
            return Optional.empty();
        }
    }
}
