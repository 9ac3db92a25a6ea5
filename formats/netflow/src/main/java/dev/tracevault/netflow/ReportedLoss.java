package dev.tracevault.netflow;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.Source;
import org.jspecify.annotations.Nullable;

/**
 * Counts what exports say was lost before they arrived. Unlike a {@link SkipCause}, such loss does not mean that the
 * input is damaged.
 */
public final class ReportedLoss {
    /** What was lost, and how that is known. */
    public enum Kind {
        MISSING_RECORDS("flow records lost before they arrived, by gaps in sequence numbers"),
        MISSING_DATAGRAMS("export datagrams lost before they arrived, by gaps in sequence numbers"),
        DROPPED_SAMPLES("sFlow samples that their agent dropped"),
        EARLIER_DROPPED_SAMPLES("sFlow samples that their agent had dropped before its first one here");

        private final String cause;

        Kind(String cause) {
            this.cause = cause;
        }
    }

    /** Is told of each loss and its sender. A source's notes are stored in clear, so they cannot name the sender. */
    public interface Listener {
        void lost(Kind kind, @Nullable IpAddress sender, long count);
    }

    private Listener listener = (kind, sender, count) -> {};

    void listen(Listener newListener) {
        listener = newListener;
    }

    void count(Kind kind, @Nullable IpAddress sender, long count, Source source) {
        if (count > 0) {
            source.note(kind.cause, count);
            listener.lost(kind, sender, count);
        }
    }
}
