package dev.tracevault.federation.net;

import java.util.Comparator;

/**
 * One run of a peer.
 *
 * @param name the site's, as its certificate has it; empty while only the address is known
 * @param address empty for a client, which cannot be called
 */
public record Contact(String name, String address, long incarnation) {
    public static final Comparator<Contact> ORDER =
            Comparator.comparing(Contact::name).thenComparingLong(Contact::incarnation);

    public static Contact at(String address) {
        return new Contact("", address, 0);
    }
}
