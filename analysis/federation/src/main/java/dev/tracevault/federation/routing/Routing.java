package dev.tracevault.federation.routing;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import java.util.List;
import java.util.function.Consumer;

/** Shares a space of keys among the peers. The layers above know only this, so any DHT could stand behind it. */
public interface Routing {
    /** A peer, and the run of its keys that holds the one asked for. */
    record Owner(Contact contact, KeyRange keys, int hops) {}

    /** Without landmarks, it founds a network. */
    void join(List<Contact> landmarks);

    /** Hands its keys to another peer. Lookups still work for a while, so that data can follow. */
    void leave();

    /** Answers at most once. A lookup that meets a failed peer is lost, and must be asked again. */
    void lookup(long key, Consumer<Owner> answer);

    /** Gives the message to every peer, this one included, as if it had come straight from here. */
    void multicast(Message message);

    /** The peers that it talks to directly. Every peer can be reached by way of them. */
    List<Contact> neighbours();

    /** Empty until it has joined. */
    List<KeyRange> keys();

    boolean owns(long key);

    void onKeysChanged(Runnable listener);

    /** Whether its last neighbour fell silent, rather than left. */
    boolean isCutOff();
}
