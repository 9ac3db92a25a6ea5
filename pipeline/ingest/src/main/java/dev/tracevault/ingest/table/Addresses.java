package dev.tracevault.ingest.table;

import dev.tracevault.model.IpAddress;
import java.util.regex.Pattern;

/** Finds IP addresses in a table's cells, and spells them in the standard way. */
final class Addresses {
    /**
     * People pad every part of an address with zeros so that a spreadsheet sorts it. If only some parts are padded, the
     * text may be a version number.
     */
    private static final Pattern PADDED_IPV4 = Pattern.compile("\\d{3}(\\.\\d{3}){3}");

    /** What parses as IPv6 but is a Fibre Channel name, an EUI-64, or words such as {@code Face::Add}. */
    private static final Pattern NOT_IPV6 = Pattern.compile("\\p{XDigit}{2}(:\\p{XDigit}{2}){7}|\\D*");

    private static final Pattern PREFIX_LENGTH = Pattern.compile("/\\d{1,3}$");

    private Addresses() {}

    /** An address as the built-in tables spell it, so that joins find it. Other text is returned as it is. */
    static String canonical(String cell) {
        boolean mayDiffer = cell.indexOf(':') >= 0
                ? !NOT_IPV6.matcher(cell).matches()
                : PADDED_IPV4.matcher(cell).matches();
        return mayDiffer ? IpAddress.parse(cell).map(IpAddress::toString).orElse(cell) : cell;
    }

    static boolean isAddressOrNetwork(String cell) {
        return IpAddress.parse(PREFIX_LENGTH.matcher(cell).replaceFirst("")).isPresent();
    }
}
