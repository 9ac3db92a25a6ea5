package dev.tracevault.federation.routing;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import java.util.List;
import java.util.function.Consumer;

/**
 * Divides a key space among the peers. The layers above use only this interface, so any distributed hash table (DHT)
 * could implement it.
 */
public interface Routing {
    /** The result of a lookup: the peer that owns the key, and its range of keys that contains that key. */
    record Owner(Contact contact, KeyRange keys, int hops) {}

    /**
     * Joins through the landmarks, which are peers with known addresses. If there are none, it starts a new network.
     */
    void join(List<Contact> landmarks);

    /**
     * Hands this peer's keys to another. Lookups still work for a while, so that the stored items can be handed over
     * too.
     */
    void leave();

    /**
     * Calls {@code answer} at most once. A lookup that is routed to a failed peer is lost, and the caller must repeat
     * it.
     */
    void lookup(long key, Consumer<Owner> answer);

    /** Delivers the message to every peer, including this one, with this peer as its sender. */
    void multicast(Message message);

    /** The peers that this one talks to directly. Every other peer can be reached through them. */
    List<Contact> neighbours();

    /** The keys that this peer owns; empty until it has joined. */
    List<KeyRange> keys();

    boolean owns(long key);

    void onKeysChanged(Runnable listener);

    /** Whether this peer has no neighbours because they stopped answering, and not because they left. */
    boolean isCutOff();
}
