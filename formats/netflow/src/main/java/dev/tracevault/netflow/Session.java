package dev.tracevault.netflow;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What one stream of exports has said about one observation domain: all that decoding its data depends on.
 *
 * <p>All the ports of one address also have a <em>shared</em> session for each domain, and so have all files. It holds the
 * counters of flows in progress, and the templates and rates that a stream falls back to when it has none of its own.
 */
final class Session {
    private static final int BASE_BYTES = 2048;
    private static final long NO_EXPORT_YET = Long.MIN_VALUE;

    /** NetFlow v9 calls the domain a source id. */
    record Key(Sender sender, boolean ipfix, long domain) {
        private static final long ALL_STREAMS = -1;

        Key inDomain(long other) {
            return new Key(sender, ipfix, other);
        }

        Key shared() {
            return new Key(new Sender(sender.address(), ALL_STREAMS), ipfix, domain);
        }

        boolean isFile() {
            return sender.address() == null;
        }

        /** IPFIX gives each port its own templates (RFC 7011, section 8.4). NetFlow v9 does not (RFC 3954, section 5.1). */
        boolean sharesTemplates() {
            return !ipfix || isFile();
        }

        /** A file's own session ends with the file. */
        boolean isSaved() {
            return !isFile() || sender.stream() == ALL_STREAMS;
        }
    }

    final Key key;
    final Templates templates = new Templates();
    final SamplingRates rates = new SamplingRates();
    final RunningTotals totals = new RunningTotals();
    final FirewallConnections connections = new FirewallConnections();

    /** The session's memory, as last added to the total in {@link Exporters}. */
    long countedBytes;

    private final AnnouncedValues<Long> startMillis = new AnnouncedValues<>();
    private long clockMicros = NO_EXPORT_YET;
    private long staleBeforeMicros = NO_EXPORT_YET;
    private long heardMicros;

    Session(Key key) {
        this.key = key;
    }

    /**
     * Records that an export arrived, and returns the session's time. That time never goes back, so the last
     * announcement to arrive wins.
     */
    long advanceTo(long micros) {
        if (clockMicros == NO_EXPORT_YET) {
            staleBeforeMicros = micros - AnnouncedValues.REPEAT_MICROS;
            if (rates.hasAnyAt(micros, staleBeforeMicros)) {
                rates.stopWaiting();
            }
        }
        clockMicros = Math.max(clockMicros, micros);
        heardAt(micros);
        return clockMicros;
    }

    /** A value that was last announced before this time may have changed while nobody was listening. */
    long staleBeforeMicros() {
        return staleBeforeMicros;
    }

    /** Whether this decoder has received an export of the session, and not only restored its saved state. */
    boolean hasReceivedExport() {
        return clockMicros != NO_EXPORT_YET;
    }

    long heardMicros() {
        return heardMicros;
    }

    void heardAt(long micros) {
        heardMicros = Math.max(heardMicros, micros);
    }

    /** Learns the exporter's start time and sampling rate from an options record. Returns whether it gave either. */
    boolean learn(DataRecords record, long micros) {
        long started = record.number(Element.SYSTEM_INIT_MILLIS);
        if (started > 0) {
            startMillis.put(micros, started);
        }
        return rates.learn(record, micros) || started > 0;
    }

    /** When the exporter started, from which IPFIX counts uptimes. */
    @Nullable
    Long startMillisAt(long micros, long notBeforeMicros) {
        return startMillis.likeliest(micros, notBeforeMicros);
    }

    void save(StateCodec out) {
        templates.save(out);
        rates.save(out);
        for (AnnouncedValues.Version<Long> version : startMillis.versions()) {
            out.entry(StateCodec.START, version).putLong(requireNonNull(version.value()));
        }
        totals.save(out);
        connections.save(out);
    }

    void restore(byte letter, ByteBuffer in) {
        switch (letter) {
            case StateCodec.TEMPLATE -> templates.restore(in, key.ipfix());
            case StateCodec.RATE -> rates.restore(in);
            case StateCodec.START -> {
                long firstMicros = in.getLong();
                long lastMicros = in.getLong();
                long started = in.getLong();
                startMillis.put(firstMicros, started);
                startMillis.put(lastMicros, started);
            }
            case StateCodec.TOTALS -> totals.restore(in);
            case StateCodec.CONNECTION -> connections.restore(in);
            default -> throw new IllegalArgumentException("saved state has an entry of unknown kind " + letter);
        }
    }

    long memoryBytes() {
        return BASE_BYTES
                + templates.memoryBytes()
                + rates.memoryBytes()
                + totals.memoryBytes()
                + connections.memoryBytes();
    }
}
