package dev.tracevault.federation.net;

import java.util.Comparator;

/**
 * Identifies a running peer or client.
 *
 * @param name the site's name, from its certificate; empty while only the address is known
 * @param address empty for a client, which accepts no connections
 * @param incarnation a random number that distinguishes this run of the peer from earlier ones
 */
public record Contact(String name, String address, long incarnation) {
    public static final Comparator<Contact> ORDER =
            Comparator.comparing(Contact::name).thenComparingLong(Contact::incarnation);

    public static Contact at(String address) {
        return new Contact("", address, 0);
    }
}
