package dev.tracevault.capture;

import dev.tracevault.capture.packet.Packet;
import java.util.concurrent.CompletableFuture;

/** Takes a capture's packets in capture order, from one thread. */
public interface PacketConsumer {
    /** The packet stays valid until the future from the next {@link #flush} completes. */
    void accept(Packet packet);

    /** Whether the consumer drops duplicate packets. If so, duplicate fragments are marked before they are joined. */
    default boolean dropsCopies() {
        return false;
    }

    /** Starts work on the packets accepted so far. */
    CompletableFuture<?> flush();
}
