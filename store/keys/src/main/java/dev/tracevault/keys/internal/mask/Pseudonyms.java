package dev.tracevault.keys.internal.mask;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.scope.Subnet;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import javax.crypto.Mac;

/**
 * Makes keyed pseudonyms for text. A pseudonym depends on the value and not on its column, so pseudonyms join wherever
 * the real values do. Not thread-safe.
 */
public final class Pseudonyms {
    private static final Pattern IPV4 = Pattern.compile("(?<!\\d)(?:\\d{1,3}\\.){3}\\d{1,3}(?!\\d)");
    private static final Pattern WORD = Pattern.compile("[\\p{XDigit}:.]{3,}");

    /** This leaves 53 bits, which JSON readers and spreadsheets keep exactly. */
    private static final int NUMBER_SHIFT = 11;

    private static final int MAX_ADDRESS_LENGTH = 45;
    private static final int MAX_REMEMBERED = 1 << 17;
    private static final int TEXT_PSEUDONYM_BYTES = 12;

    private final CryptoPan addresses;
    private final Mac texts;
    private final Map<IpAddress, String> remembered = new HashMap<>();

    public Pseudonyms(SecretKey key) {
        addresses = new CryptoPan(SecretKey.derive(key.exposeBytes(), "tracevault address pseudonyms")
                .exposeBytes());
        texts = SecretKey.derive(key.exposeBytes(), "tracevault text pseudonyms")
                .newHmac();
    }

    /** Replaces each address in the text with its pseudonym, and leaves the rest as it is. */
    public String ofAddressesIn(String text) {
        return WORD.matcher(text).replaceAll(word -> ofAddressesInWord(word.group()));
    }

    /**
     * Replaces the longest IPv6 addresses within a word, as one may have a label before it and a port or a colon after
     * it.
     */
    private String ofAddressesInWord(String word) {
        StringBuilder result = new StringBuilder();
        int copied = 0;
        for (int start = 0; start < word.length() && word.indexOf(':', start) >= 0; start++) {
            for (int end = Math.min(word.length(), start + MAX_ADDRESS_LENGTH); end > start + 2; end--) {
                Optional<IpAddress> address =
                        IpAddress.parse(word.substring(start, end)).filter(IpAddress::ipv6);
                if (address.isPresent()) {
                    result.append(ofIpv4In(word.substring(copied, start))).append(of(address.get()));
                    copied = end;
                    start = end - 1;
                    break;
                }
            }
        }
        return result + ofIpv4In(word.substring(copied));
    }

    private String ofIpv4In(String text) {
        return IPV4.matcher(text)
                .replaceAll(
                        found -> IpAddress.parse(found.group()).map(this::of).orElse(found.group()));
    }

    public String of(String text) {
        StringJoiner list = new StringJoiner(",");
        for (String item : text.split(",", -1)) {
            Optional<IpAddress> address = IpAddress.parse(item);
            if (address.isEmpty()) {
                return HexFormat.of().formatHex(texts.doFinal(text.getBytes(UTF_8)), 0, TEXT_PSEUDONYM_BYTES);
            }
            list.add(of(address.get()));
        }
        return list.toString();
    }

    /**
     * Replaces each item of a comma-separated list by itself, so that an item joins with the same value in another
     * column. A subnet stays a subnet, which holds the pseudonyms of its addresses.
     */
    public String ofEachItem(String list) {
        StringJoiner replaced = new StringJoiner(",");
        for (String item : list.split(",", -1)) {
            replaced.add(item.isEmpty() ? "" : ofSubnet(item).orElseGet(() -> of(item)));
        }
        return replaced.toString();
    }

    /** The pseudonym is positive, and almost surely too large to be taken for a real AS number. */
    public long ofNumber(long number) {
        // No UTF-8 text starts with this byte, so a number cannot have the pseudonym of some text.
        byte[] message = ByteBuffer.allocate(1 + Long.BYTES)
                .put((byte) 0xFF)
                .putLong(number)
                .array();
        return ByteBuffer.wrap(texts.doFinal(message)).getLong() >>> NUMBER_SHIFT;
    }

    private Optional<String> ofSubnet(String text) {
        return text.indexOf('/') < 0
                ? Optional.empty()
                : Subnet.tryParse(text)
                        .map(subnet -> Subnet.around(addresses.of(subnet.network()), subnet.prefixLength())
                                .toString());
    }

    private String of(IpAddress address) {
        if (remembered.size() > MAX_REMEMBERED) {
            remembered.clear();
        }
        return remembered.computeIfAbsent(
                address, unknown -> addresses.of(unknown).toString());
    }
}
