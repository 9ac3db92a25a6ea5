package dev.tracevault.federation.site;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.query.QueryMessages;
import dev.tracevault.federation.query.QueryMessages.Ask;
import dev.tracevault.federation.query.QueryMessages.Columns;
import dev.tracevault.federation.query.QueryMessages.Failure;
import dev.tracevault.federation.query.QueryMessages.Outcome;
import dev.tracevault.federation.query.QueryMessages.Results;
import dev.tracevault.federation.tls.Identity;
import dev.tracevault.federation.tls.TlsNetwork;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.ScopeComment;
import dev.tracevault.vault.policy.ColumnPolicy;
import dev.tracevault.vault.view.QueryScope;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Queries a federation through one of its peers, one query at a time. */
public final class FederationClient implements Engine {
    public static final Duration STANDARD_TIMEOUT = Duration.ofSeconds(30);

    /** The time allowed for connecting, and for an answer to arrive after the query's own timeout. */
    private static final Duration GRACE_PERIOD = Duration.ofSeconds(10);

    private final Identity identity;
    private final String via;
    private final Duration timeout;
    private final QueryMessages.Strategy strategy;
    private final Consumer<Outcome> outcomes;
    private volatile @Nullable Answer running;

    /** {@code outcomes} is told which sites answered each query, after the query's last row. */
    public FederationClient(
            Identity identity,
            String via,
            Duration timeout,
            QueryMessages.Strategy strategy,
            Consumer<Outcome> outcomes) {
        this.identity = identity;
        this.via = via;
        this.timeout = timeout;
        this.strategy = strategy;
        this.outcomes = outcomes;
    }

    /**
     * Sends the identity's revocation list to a peer, which spreads it. Any query will do, because each connection
     * begins by exchanging the lists.
     */
    public static void announceRevocations(Identity identity, String via) {
        try (Engine client =
                new FederationClient(identity, via, STANDARD_TIMEOUT, QueryMessages.Strategy.AUTO, outcome -> {})) {
            client.query("EXPLAIN SELECT site FROM sites", TimeRange.ALL).close();
        }
    }

    @Override
    public QueryResult query(String sql, TimeRange range) {
        close();
        if (!ScopeComment.read(sql, range).equals(QueryScope.of(range))) {
            throw new TracevaultException(
                    "a federated query cannot have a scope of its own; use --from, --to and WHERE");
        }
        Answer answer = new Answer();
        running = answer;
        answer.begin(new Ask(sql, QueryMessages.Span.of(range), timeout.toMillis(), strategy));
        return answer;
    }

    @Override
    public List<Table> tables() {
        return List.of();
    }

    @Override
    public ColumnPolicy policy() {
        return ColumnPolicy.STANDARD;
    }

    @Override
    public void cancel() {
        Optional.ofNullable(running).ifPresent(answer -> answer.inbox.add(new Failure(0, "the query was cancelled")));
    }

    @Override
    public double progress() {
        return 0;
    }

    @Override
    public void close() {
        Optional.ofNullable(running).ifPresent(Answer::close);
    }

    private final class Answer implements QueryResult {
        final BlockingQueue<Message> inbox = new LinkedBlockingQueue<>();

        private final TlsNetwork network = new TlsNetwork(identity, GRACE_PERIOD, line -> {});
        private final long deadlineNanos =
                System.nanoTime() + timeout.plus(GRACE_PERIOD).toNanos();
        private List<ResultColumn> columns = List.of();
        private Iterator<List<@Nullable Object>> rows = Collections.emptyIterator();
        private List<@Nullable Object> row = List.of();
        private boolean hasEnded;

        void begin(Ask ask) {
            network.setListener((other, reason, isRefusal) ->
                    inbox.add(new Failure(0, "cannot ask through " + via + ": " + reason)));
            network.after(Duration.ZERO, () -> {
                Stream.of(Columns.class, Results.class, Outcome.class, Failure.class)
                        .forEach(type -> network.on(type, (from, message) -> inbox.add(message)));
                network.send(Contact.at(via), ask);
            });
            columns = ((Columns) take()).columns();
        }

        @Override
        public List<ResultColumn> columns() {
            return columns;
        }

        @Override
        public boolean next() {
            while (!rows.hasNext() && !hasEnded) {
                Message message = take();
                if (message instanceof Results results) {
                    rows = results.rows().iterator();
                } else {
                    hasEnded = true;
                    outcomes.accept((Outcome) message);
                }
            }
            boolean hasRow = rows.hasNext();
            row = hasRow ? rows.next() : List.of();
            return hasRow;
        }

        @Override
        public @Nullable Object value(int index) {
            return row.get(index);
        }

        @Override
        public void close() {
            network.close();
        }

        private Message take() {
            try {
                Message message = inbox.poll(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
                if (message == null || message instanceof Failure) {
                    throw new TracevaultException(
                            message instanceof Failure failure ? failure.reason() : via + " stopped answering");
                }
                return message;
            } catch (InterruptedException e) {
                throw new TracevaultException("the query was cancelled", e);
            }
        }
    }
}
