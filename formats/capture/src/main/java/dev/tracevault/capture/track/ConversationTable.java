package dev.tracevault.capture.track;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.packet.Packet;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Finds a packet's conversation, in either direction, without allocating a key. */
final class ConversationTable {
    /** The seed is random, so that no capture can be crafted to fill one bucket. No row depends on it. */
    private static final long SEED = ThreadLocalRandom.current().nextLong();

    private @Nullable Conversation[] buckets = new Conversation[16];
    private int size;

    static int hash(Packet packet) {
        return (int) packet.conversationHash(SEED);
    }

    int size() {
        return size;
    }

    @Nullable
    Conversation find(Packet packet, int hash) {
        Conversation candidate = buckets[bucket(hash)];
        while (candidate != null && !(candidate.hash == hash && candidate.includes(packet))) {
            candidate = candidate.nextInBucket;
        }
        return candidate;
    }

    void add(Conversation conversation, int hash) {
        if (++size > buckets.length / 2) {
            grow();
        }
        conversation.hash = hash;
        link(conversation);
    }

    void remove(Conversation conversation) {
        size--;
        int bucket = bucket(conversation.hash);
        Conversation before = requireNonNull(buckets[bucket]);
        if (before == conversation) {
            buckets[bucket] = conversation.nextInBucket;
            return;
        }
        while (before.nextInBucket != conversation) {
            before = requireNonNull(before.nextInBucket);
        }
        before.nextInBucket = conversation.nextInBucket;
    }

    private void grow() {
        @Nullable Conversation[] old = buckets;
        buckets = new Conversation[old.length * 2];
        for (Conversation head : old) {
            for (Conversation moving = head; moving != null; ) {
                Conversation next = moving.nextInBucket;
                link(moving);
                moving = next;
            }
        }
    }

    private void link(Conversation conversation) {
        int bucket = bucket(conversation.hash);
        conversation.nextInBucket = buckets[bucket];
        buckets[bucket] = conversation;
    }

    private int bucket(int hash) {
        return hash & (buckets.length - 1);
    }
}
