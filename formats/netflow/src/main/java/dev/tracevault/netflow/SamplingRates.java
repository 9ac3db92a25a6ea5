package dev.tracevault.netflow;

import static dev.tracevault.netflow.Element.IN_INTERFACE;
import static dev.tracevault.netflow.Element.SAMPLER_ID;
import static dev.tracevault.netflow.Element.SAMPLER_RANDOM_INTERVAL;
import static dev.tracevault.netflow.Element.SAMPLING_INTERVAL;
import static dev.tracevault.netflow.Element.SAMPLING_PACKET_INTERVAL;
import static dev.tracevault.netflow.Element.SAMPLING_PACKET_SPACE;
import static dev.tracevault.netflow.Element.SAMPLING_POPULATION;
import static dev.tracevault.netflow.Element.SAMPLING_PROBABILITY;
import static dev.tracevault.netflow.Element.SAMPLING_SIZE;
import static dev.tracevault.netflow.Element.SAMPLING_TIME_INTERVAL;
import static dev.tracevault.netflow.Element.SAMPLING_TIME_SPACE;
import static dev.tracevault.netflow.Element.SELECTOR_ID;
import static dev.tracevault.netflow.Element.TEMPLATE_ID;

import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sampling rates that one session's options records have announced. */
final class SamplingRates {
    /** What a rate applies to. The letters are part of the saved state, so they must not change. */
    enum RateScope {
        SAMPLER('S'),
        INTERFACE('I'),
        TEMPLATE('T'),
        DOMAIN('D'),
        /** The records of a template in IPFIX files, by {@link Template#layoutHash}. */
        LAYOUT('L');

        private final byte letter;

        RateScope(char letter) {
            this.letter = (byte) letter;
        }

        private static RateScope of(byte letter) {
            return Stream.of(values())
                    .filter(scope -> scope.letter == letter)
                    .findFirst()
                    .orElseThrow();
        }
    }

    private static final long NOT_WAITING = Long.MAX_VALUE;
    private static final int VERSION_BYTES = 200;

    /** Limits the work for each data set. No real device has this many samplers. */
    private static final int MAX_AGREEING_SAMPLERS = 1024;

    /** No exporter samples as sparsely as this, and most rates exceed it once their bytes are reversed. */
    private static final long IMPLAUSIBLE_INTERVAL = 1 << 24;

    private final Map<RateScope, Map<Long, AnnouncedValues<Double>>> byScope = new EnumMap<>(RateScope.class);
    private long versions;
    private long deadlineMicros = NOT_WAITING;

    /** Whether records of this template may state a rate themselves. */
    static boolean isStatedIn(Template template) {
        return template.has(SAMPLING_INTERVAL)
                || template.has(SAMPLER_RANDOM_INTERVAL)
                || template.has(SAMPLING_PACKET_INTERVAL)
                || template.has(SAMPLING_TIME_INTERVAL)
                || template.has(SAMPLING_POPULATION)
                || template.has(SAMPLING_PROBABILITY);
    }

    /** The rate in any of the forms of RFC 3954 and RFC 5477, or {@link Flow#UNKNOWN}. */
    static double statedIn(DataRecords record) {
        long size = record.number(SAMPLING_SIZE);
        if (size > 0 && record.number(SAMPLING_POPULATION) >= size) {
            return (double) record.number(SAMPLING_POPULATION) / (double) size;
        }
        double systematic = systematic(record, SAMPLING_PACKET_INTERVAL, SAMPLING_PACKET_SPACE);
        if (systematic > 0) {
            return systematic;
        }
        double probability = record.real(SAMPLING_PROBABILITY);
        if (probability > 0 && probability <= 1) {
            return (float) (1 / probability); // As a float, so that 0.001 gives exactly 1000.
        }
        long interval = record.number(SAMPLER_RANDOM_INTERVAL);
        if (interval <= 0) {
            // Without a packet space, exporters use the packet interval to mean one in N, as the older elements do.
            interval =
                    record.has(SAMPLING_INTERVAL) ? samplingInterval(record) : record.number(SAMPLING_PACKET_INTERVAL);
        }
        return interval > 0 ? (double) interval : systematic(record, SAMPLING_TIME_INTERVAL, SAMPLING_TIME_SPACE);
    }

    /** Returns whether the options record gave a rate. */
    boolean learn(DataRecords options, long micros) {
        double rate = statedIn(options);
        if (rate < 0) {
            return false;
        }
        stopWaiting();
        long sampler = options.number(SAMPLER_ID, SELECTOR_ID);
        if (sampler >= 0) {
            put(RateScope.SAMPLER, sampler, micros, rate);
        } else if (options.number(IN_INTERFACE) > 0) {
            put(RateScope.INTERFACE, options.number(IN_INTERFACE), micros, rate);
        } else if (options.number(TEMPLATE_ID) >= ExportProtocol.FIRST_DATA_SET) {
            put(RateScope.TEMPLATE, options.number(TEMPLATE_ID), micros, rate);
        } else {
            put(RateScope.DOMAIN, 0, micros, rate);
        }
        return true;
    }

    void put(RateScope scope, long id, long micros, double rate) {
        AnnouncedValues<Double> announced = byScope.computeIfAbsent(scope, unused -> new HashMap<>())
                .computeIfAbsent(id, unused -> new AnnouncedValues<>());
        versions -= announced.versions().size();
        announced.put(micros, rate);
        versions += announced.versions().size();
    }

    boolean isEmpty() {
        return versions == 0;
    }

    /** As {@link AnnouncedValues#likeliest}, or {@link Flow#UNKNOWN}. */
    double likeliest(RateScope scope, long id, long micros, long staleBeforeMicros) {
        AnnouncedValues<Double> announced = announcedFor(scope, id);
        return orUnknown(announced == null ? null : announced.likeliest(micros, staleBeforeMicros));
    }

    /** As {@link AnnouncedValues#near}, or {@link Flow#UNKNOWN}. */
    double near(RateScope scope, long id, long micros, long staleBeforeMicros) {
        AnnouncedValues<Double> announced = announcedFor(scope, id);
        return orUnknown(announced == null ? null : announced.near(micros, staleBeforeMicros));
    }

    /**
     * The rate on which all samplers agree, or {@link Flow#UNKNOWN}. Stale rates count only if there are no recent
     * ones.
     */
    double agreedAt(long micros, long staleBeforeMicros) {
        Map<Long, AnnouncedValues<Double>> samplers = byScope.get(RateScope.SAMPLER);
        if (samplers == null || samplers.size() > MAX_AGREEING_SAMPLERS) {
            return Flow.UNKNOWN;
        }
        Set<Double> recent = new HashSet<>();
        Set<Double> old = new HashSet<>();
        for (AnnouncedValues<Double> announced : samplers.values()) {
            Double rate = announced.likeliest(micros, staleBeforeMicros);
            if (rate != null) {
                (announced.near(micros, staleBeforeMicros) == null ? old : recent).add(rate);
            }
        }
        Set<Double> rates = recent.isEmpty() ? old : recent;
        return rates.size() == 1 ? rates.iterator().next() : Flow.UNKNOWN;
    }

    boolean hasAnyAt(long micros, long staleBeforeMicros) {
        return byScope.values().stream()
                .flatMap(byId -> byId.values().stream())
                .anyMatch(announced -> announced.current(micros, staleBeforeMicros) != null);
    }

    boolean isWorthWaitingAt(long micros) {
        return micros < deadlineMicros;
    }

    void waitUntil(long micros) {
        deadlineMicros = Math.min(deadlineMicros, micros);
    }

    void stopWaiting() {
        deadlineMicros = 0;
    }

    void save(StateCodec out) {
        byScope.forEach((scope, byId) -> byId.forEach((id, announced) -> {
            for (AnnouncedValues.Version<Double> version : announced.versions()) {
                out.entry(StateCodec.RATE, version)
                        .put(scope.letter)
                        .putLong(id)
                        .putDouble(orUnknown(version.value()));
            }
        }));
    }

    void restore(ByteBuffer in) {
        long firstMicros = in.getLong();
        long lastMicros = in.getLong();
        RateScope scope = RateScope.of(in.get());
        long id = in.getLong();
        double rate = in.getDouble();
        put(scope, id, firstMicros, rate);
        put(scope, id, lastMicros, rate);
    }

    long memoryBytes() {
        return VERSION_BYTES * versions;
    }

    private @Nullable AnnouncedValues<Double> announcedFor(RateScope scope, long id) {
        Map<Long, AnnouncedValues<Double>> byId = byScope.get(scope);
        return byId == null ? null : byId.get(id);
    }

    private static double orUnknown(@Nullable Double rate) {
        return rate == null ? Flow.UNKNOWN : rate;
    }

    /**
     * MikroTik's RouterOS sends this element little-endian, in each flow record. Its multiples of 256 then look like
     * multiples of 65,536, which other exporters do announce, though in options records.
     */
    private static long samplingInterval(DataRecords record) {
        long sent = record.number(SAMPLING_INTERVAL);
        if (sent <= 0 || sent > 0xFFFF_FFFFL) {
            return sent;
        }
        long reversed = Integer.toUnsignedLong(Integer.reverseBytes((int) sent));
        boolean isReversed =
                sent >= IMPLAUSIBLE_INTERVAL || (!record.isOptions() && sent > 0x1_0000 && sent % 0x1_0000 == 0);
        return isReversed ? Math.min(sent, reversed) : sent;
    }

    private static double systematic(DataRecords record, Element interval, Element space) {
        long taken = record.number(interval);
        long passed = record.number(space);
        return taken > 0 && passed >= 0 ? 1 + (double) passed / (double) taken : Flow.UNKNOWN;
    }
}
