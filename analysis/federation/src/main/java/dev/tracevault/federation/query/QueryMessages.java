package dev.tracevault.federation.query;

import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.plan.Plan;
import dev.tracevault.federation.routing.KeyRange;
import dev.tracevault.model.Micros;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.ResultColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a client, the peer that coordinates its query, and the sites say to one another. */
public final class QueryMessages {
    private QueryMessages() {}

    public enum Strategy {
        /** Fetch matches from a published table, if its copy in the DHT is whole and up to date. */
        AUTO,
        HASH,
        /** Fetch matches from whatever the DHT holds. */
        FETCH
    }

    /** A time range. */
    public record Span(long fromMicros, long toMicros) {
        public static final Span ALL = new Span(Long.MIN_VALUE, Long.MAX_VALUE);

        public static Span of(TimeRange range) {
            return new Span(
                    range.from() == null ? ALL.fromMicros : Micros.of(range.from()),
                    range.to() == null ? ALL.toMicros : Micros.of(range.to()));
        }

        public TimeRange range() {
            return new TimeRange(
                    fromMicros == ALL.fromMicros ? null : Micros.toInstant(fromMicros),
                    toMicros == ALL.toMicros ? null : Micros.toInstant(toMicros));
        }
    }

    /** From a client. The only SQL that travels, and only to the client's own peer. */
    public record Ask(String sql, Span span, long timeoutMillis, Strategy strategy) implements Message {}

    /** To a client. Rows follow, and then an outcome; or, at any time, a failure. */
    public record Columns(List<ResultColumn> columns) implements Message {}

    public record Results(long query, List<List<@Nullable Object>> rows) implements Message {}

    /** To a site, which sends only so many rows ahead. */
    public record Taken(long query, int rows) implements Message {}

    /** The answer is partial if there are problems. */
    public record Outcome(List<String> sites, List<String> problems) implements Message {}

    public record Failure(long query, String reason) implements Message {}

    /** Multicast: begin round 0. */
    public record Start(long query, Plan plan, Span span, long timeoutMillis, String asker) implements Message {}

    /** Multicast: all sites have ended the round before this one, or have run out of time. */
    public record Advance(long query, int round) implements Message {}

    /** Multicast. */
    public record Stop(long query) implements Message {}

    /** From a site, when it ends a round, and otherwise now and then. */
    public record Progress(long query, int roundsEnded, List<KeyRange> keys, long rowsSent, List<String> problems)
            implements Message {}
}
