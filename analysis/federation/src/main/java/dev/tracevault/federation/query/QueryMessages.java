package dev.tracevault.federation.query;

import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.plan.Plan;
import dev.tracevault.federation.routing.KeyRange;
import dev.tracevault.model.Micros;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.ResultColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages between a client, the peer that coordinates its query, and the sites. */
public final class QueryMessages {
    private QueryMessages() {}

    public enum Strategy {
        /** Fetch matches from a published table, if its copy in the DHT is whole and up to date. */
        AUTO,
        HASH,
        /** Fetch matches from a published table, even if its copy in the DHT is incomplete or out of date. */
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

    /** A client's query to its own peer. No other message carries SQL: the sites receive a plan. */
    public record Ask(String sql, Span span, long timeoutMillis, Strategy strategy) implements Message {}

    /** The first reply to a client. The rows and an outcome follow, unless a failure ends the query first. */
    public record Columns(List<ResultColumn> columns) implements Message {}

    public record Results(long query, List<List<@Nullable Object>> rows) implements Message {}

    /** Acknowledges a site's rows. A site pauses when too many of its rows are unacknowledged. */
    public record Taken(long query, int rows) implements Message {}

    /** The last reply to a client. The answer is partial if there are any problems. */
    public record Outcome(List<String> sites, List<String> problems) implements Message {}

    public record Failure(long query, String reason) implements Message {}

    /** Multicast to begin a query's round 0. */
    public record Start(long query, Plan plan, Span span, long timeoutMillis, String asker) implements Message {}

    /** Multicast to begin a round, once all sites have ended the previous one or have run out of time. */
    public record Advance(long query, int round) implements Message {}

    /** Multicast to end a query. */
    public record Stop(long query) implements Message {}

    /** A site sends this to the coordinator when it ends a round, and once in each heartbeat period. */
    public record Progress(long query, int roundsEnded, List<KeyRange> keys, long rowsSent, List<String> problems)
            implements Message {}
}
