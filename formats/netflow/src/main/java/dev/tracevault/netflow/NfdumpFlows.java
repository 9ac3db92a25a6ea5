package dev.tracevault.netflow;

import static dev.tracevault.netflow.NfdumpField.BGP_NEXT_HOP;
import static dev.tracevault.netflow.NfdumpField.BYTES;
import static dev.tracevault.netflow.NfdumpField.CONNECTION_ID;
import static dev.tracevault.netflow.NfdumpField.DIRECTION;
import static dev.tracevault.netflow.NfdumpField.DST_ADDRESS;
import static dev.tracevault.netflow.NfdumpField.DST_AS;
import static dev.tracevault.netflow.NfdumpField.DST_PORT;
import static dev.tracevault.netflow.NfdumpField.DURATION;
import static dev.tracevault.netflow.NfdumpField.EVENT;
import static dev.tracevault.netflow.NfdumpField.EVENT_REASON;
import static dev.tracevault.netflow.NfdumpField.EVENT_TIME;
import static dev.tracevault.netflow.NfdumpField.EXPORTER;
import static dev.tracevault.netflow.NfdumpField.FIRST;
import static dev.tracevault.netflow.NfdumpField.ICMP_CODE;
import static dev.tracevault.netflow.NfdumpField.ICMP_TYPE;
import static dev.tracevault.netflow.NfdumpField.IN_INTERFACE;
import static dev.tracevault.netflow.NfdumpField.LAST;
import static dev.tracevault.netflow.NfdumpField.NAT_DST_ADDRESS;
import static dev.tracevault.netflow.NfdumpField.NAT_DST_PORT;
import static dev.tracevault.netflow.NfdumpField.NAT_SRC_ADDRESS;
import static dev.tracevault.netflow.NfdumpField.NAT_SRC_PORT;
import static dev.tracevault.netflow.NfdumpField.NEXT_HOP;
import static dev.tracevault.netflow.NfdumpField.OUT_INTERFACE;
import static dev.tracevault.netflow.NfdumpField.PACKETS;
import static dev.tracevault.netflow.NfdumpField.PROTOCOL;
import static dev.tracevault.netflow.NfdumpField.RECEIVED;
import static dev.tracevault.netflow.NfdumpField.REVERSE_BYTES;
import static dev.tracevault.netflow.NfdumpField.REVERSE_PACKETS;
import static dev.tracevault.netflow.NfdumpField.SAMPLED;
import static dev.tracevault.netflow.NfdumpField.SRC_ADDRESS;
import static dev.tracevault.netflow.NfdumpField.SRC_AS;
import static dev.tracevault.netflow.NfdumpField.SRC_PORT;
import static dev.tracevault.netflow.NfdumpField.TCP_FLAGS;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Source;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the records of nfdump's text exports into rows of {@code flows}. */
public final class NfdumpFlows {
    /** nfdump prints a missing time as the start of 1970, in any zone. */
    private static final long EARLIEST_MICROS = TimeUnit.DAYS.toMicros(2);

    /** For a flow that has no end, nfdump prints a duration of millions of years. */
    private static final long MAX_DURATION_MICROS = TimeUnit.DAYS.toMicros(366);

    private static final Pattern EPOCH = Pattern.compile("0(\\.0+)?|\\d{9,10}(\\.\\d{1,6})?|\\d{12,13}");

    private static final long MAX_UNSIGNED_INT = 0xFFFF_FFFFL;

    /**
     * The session that holds the firewall connections of all nfdump exports. Its key is that of NetFlow v9 from files,
     * which nothing else uses.
     */
    private static final Session.Key SESSION = new Session.Key(new Sender(null, 0), false, 0).shared();

    private final RowWriter rows;
    private final SamplingOverrides overrides;
    private final ToLongFunction<String> calendar;
    private final Session session = new Session(SESSION);
    private final Flow flow = new Flow();
    private Map<NfdumpField, String> fields = Map.of();

    /** The field being read, which is named if its value is invalid. */
    private NfdumpField current = FIRST;

    /** {@code calendar} gives the microseconds of a date and time, or throws {@code IllegalArgumentException}. */
    public NfdumpFlows(RowWriter rows, SamplingOverrides overrides, ToLongFunction<String> calendar) {
        this.rows = rows;
        this.overrides = overrides;
        this.calendar = calendar;
    }

    /** Writes a record, given its fields that have a value, or counts it as skipped. */
    public void write(Map<NfdumpField, String> record, Source source) {
        if (read(record, false, source)) {
            source.includeTime(flow.startMicros);
            source.includeTime(flow.endMicros);
            flow.write(rows);
        }
    }

    /** Reads a record that the vault holds already, since a firewall's later records may repeat its counters. */
    public void recall(Map<NfdumpField, String> record) {
        if (record.containsKey(EVENT)) {
            read(record, true, new Source(0, 0));
        }
    }

    /** Restores state that an earlier ingest saved, if that state is of nfdump's exports. */
    public void restore(SavedState saved) {
        if (StateCodec.keyOf(saved).equals(SESSION)) {
            StateCodec.restore(saved, session);
        }
    }

    /** Saves the firewall connections. The list is empty if no record came from a firewall. */
    public List<SavedState> saveChanged() {
        return session.hasReceivedExport() ? new StateCodec().save(session) : List.of();
    }

    /** Whether any record so far was a firewall's, whose connection may go on in another export. */
    public boolean tiesInputs() {
        return session.hasReceivedExport();
    }

    private boolean read(Map<NfdumpField, String> record, boolean isAlreadyStored, Source source) {
        fields = record;
        flow.reset(source.id());
        try {
            readTimes(source);
            readTransport();
            readRouting();
            readPostNat();
            readCounters(isAlreadyStored, source);
            return true;
        } catch (IllegalArgumentException e) {
            source.skip("records with an unreadable " + current.name().toLowerCase(Locale.ROOT) + " field");
            return false;
        }
    }

    private void readTimes(Source source) {
        long first = time(FIRST);
        long last = time(LAST);
        if (first < EARLIEST_MICROS) {
            long fallback = Stream.of(LAST, EVENT_TIME, RECEIVED)
                    .mapToLong(this::time)
                    .filter(micros -> micros >= EARLIEST_MICROS)
                    .findFirst()
                    .orElse(first);
            source.note(
                    fallback == first
                            ? "flow records without any time, dated 1970"
                            : "flow records without a start, dated by their end or arrival");
            first = Math.max(0, fallback);
            last = first;
        } else if (last < EARLIEST_MICROS) {
            last = Math.min(first + durationMicros(), RowWriter.MAX_MICROS);
        }
        flow.setTimes(first, last);
    }

    private long durationMicros() {
        String text = text(DURATION);
        double micros = text.isEmpty() ? 0 : Double.parseDouble(text.replace(',', '.')) * 1e6;
        if (!Double.isFinite(micros) || micros < 0) {
            throw new IllegalArgumentException();
        }
        return micros <= MAX_DURATION_MICROS ? Math.round(micros) : 0;
    }

    private void readTransport() {
        int named = NfdumpWords.protocol(text(PROTOCOL));
        int protocol = named >= 0 ? named : (int) number(PROTOCOL, 0xFF);
        String flags = text(TCP_FLAGS);
        int tcpFlags = flags.isEmpty() ? Flow.UNKNOWN : NfdumpWords.tcpFlags(flags);
        int dstPort = IpProtocol.isIcmp(protocol) ? icmpTypeAndCode() : (int) number(DST_PORT, 0xFFFF);
        flow.setTransport(protocol, (int) number(SRC_PORT, 0xFFFF), dstPort, tcpFlags);
    }

    /** The ICMP type and code have fields of their own, or replace the port: as {@code 3.1}, or in older CSV as 769. */
    private int icmpTypeAndCode() {
        if (fields.containsKey(ICMP_TYPE)) {
            return (int) (number(ICMP_TYPE, 0xFF) << 8 | Math.max(0, number(ICMP_CODE, 0xFF)));
        }
        String[] parts = text(DST_PORT).split("[.,]", -1);
        return (int)
                (parts.length == 2 ? parse(parts[0], 0xFF) << 8 | parse(parts[1], 0xFF) : number(DST_PORT, 0xFFFF));
    }

    private void readRouting() {
        flow.src.set(address(SRC_ADDRESS));
        flow.dst.set(address(DST_ADDRESS));
        flow.exporter.set(address(EXPORTER));
        if (!flow.exporter.isSpecified()) {
            flow.exporter.clear();
        }
        flow.nextHop.set(address(NEXT_HOP));
        if (!flow.nextHop.isSpecified()) {
            flow.nextHop.set(address(BGP_NEXT_HOP));
        }
        flow.inInterface = number(IN_INTERFACE, MAX_UNSIGNED_INT);
        flow.outInterface = number(OUT_INTERFACE, MAX_UNSIGNED_INT);
        flow.direction = NfdumpWords.direction(text(DIRECTION));
        flow.srcAs = number(SRC_AS, MAX_UNSIGNED_INT);
        flow.dstAs = number(DST_AS, MAX_UNSIGNED_INT);
    }

    private void readPostNat() {
        PostNat postNat = flow.postNat();
        postNat.src.set(address(NAT_SRC_ADDRESS));
        postNat.dst.set(address(NAT_DST_ADDRESS));
        postNat.srcPort = number(NAT_SRC_PORT, 0xFFFF);
        postNat.dstPort = number(NAT_DST_PORT, 0xFFFF);
    }

    private void readCounters(boolean isAlreadyStored, Source source) {
        flow.setCounters(number(PACKETS, Long.MAX_VALUE), number(BYTES, Long.MAX_VALUE));
        long reversePackets = number(REVERSE_PACKETS, Long.MAX_VALUE);
        long reverseBytes = number(REVERSE_BYTES, Long.MAX_VALUE);
        // CSV has zeros here for a one-way record.
        if (reversePackets > 0 || reverseBytes > 0) {
            flow.reversePackets = reversePackets;
            flow.reverseBytes = reverseBytes;
        }
        long rate = overrides.rateOf(flow.exporter.value(), null);
        if (rate > 0 && text(SAMPLED).equals("1")) {
            source.note("flow records that nfdump had scaled already, so --sampling-rate was not applied");
        } else if (rate > 0) {
            flow.samplingRate = rate;
        }
        flow.event = NfdumpWords.event(text(EVENT));
        // Only the ASA gives a reason for a teardown, and only its teardowns repeat what the updates said.
        boolean hasReason =
                !Set.of("", "0", "ignore").contains(text(EVENT_REASON).toLowerCase(Locale.ROOT));
        if (flow.event != null && (flow.event != FirewallEvent.DELETED || hasReason)) {
            long id = number(CONNECTION_ID, Long.MAX_VALUE);
            session.advanceTo(flow.endMicros);
            session.connections.countOnce(Math.max(0, id), flow, isAlreadyStored, source);
        }
    }

    /** Besides dates, there are seconds since 1970 ({@code %tsr}) and milliseconds ({@code csv-fast}). */
    private long time(NfdumpField field) {
        String text = text(field);
        if (text.isEmpty() || text.startsWith("0000-")) {
            return 0;
        }
        if (EPOCH.matcher(text).matches()) {
            return (text.length() >= 12 && text.indexOf('.') < 0) ? Long.parseLong(text) * 1000 : micros(text);
        }
        long micros = calendar.applyAsLong(text);
        if (micros > RowWriter.MAX_MICROS) {
            throw new IllegalArgumentException();
        }
        return micros;
    }

    private @Nullable IpAddress address(NfdumpField field) {
        String text = text(field);
        return text.isEmpty() ? null : IpAddress.parse(text).orElseThrow(IllegalArgumentException::new);
    }

    private long number(NfdumpField field, long max) {
        String text = text(field);
        return text.isEmpty() ? Flow.UNKNOWN : parse(text, max);
    }

    private String text(NfdumpField field) {
        current = field;
        return fields.getOrDefault(field, "");
    }

    /** Data-frame libraries write whole numbers as {@code 80.0}. */
    private static long parse(String text, long max) {
        long value = Long.parseLong(text, 0, text.length() - (text.endsWith(".0") ? 2 : 0), 10);
        if (value < 0 || value > max) {
            throw new IllegalArgumentException();
        }
        return value;
    }

    private static long micros(String seconds) {
        return new BigDecimal(seconds).movePointRight(6).longValue();
    }
}
