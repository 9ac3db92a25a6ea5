package dev.tracevault.netflow;

import dev.tracevault.netflow.SamplingRates.RateScope;
import org.jspecify.annotations.Nullable;

/** Finds the announced sampling rates of one data set's records. */
final class DataSetRates {
    private final SamplingRates own;
    private final @Nullable SamplingRates shared;
    private final boolean isBorrowed;
    private final int templateId;
    private final long micros;
    private final long staleBeforeMicros;

    /** For an IPFIX file without rates, the rate of the same template in the file before. */
    private double inherited = Flow.UNKNOWN;

    private final double ownAgreed;
    private final double sharedAgreed;
    private long borrowedRates;

    /** {@code isBorrowed} says that the set's template came from the shared session, in which case its rate may too. */
    DataSetRates(DataSet set, Template template, Session session, @Nullable Session sharedSession, boolean isBorrowed) {
        this.own = session.rates;
        this.shared = sharedSession == null ? null : sharedSession.rates;
        this.isBorrowed = isBorrowed;
        this.templateId = set.templateId();
        this.micros = set.message().clockMicros();
        this.staleBeforeMicros = session.staleBeforeMicros();
        this.ownAgreed = own.agreedAt(micros, staleBeforeMicros);
        this.sharedAgreed = shared != null && isBorrowed ? shared.agreedAt(micros, staleBeforeMicros) : Flow.UNKNOWN;
        if (shared != null && session.key.isFile()) {
            // A file does not name its exporter. A file soon after, with the same template and domain, is assumed to
            // come from the same exporter.
            double rate = find(own, ownAgreed, Flow.UNKNOWN, Flow.UNKNOWN);
            if (own.isEmpty()) {
                inherited = shared.near(RateScope.LAYOUT, template.layoutHash(), micros, staleBeforeMicros);
                rate = inherited;
            }
            if (rate > 0) {
                shared.put(RateScope.LAYOUT, template.layoutHash(), micros, rate);
            }
        }
    }

    /** The rate of the narrowest scope that a flow record is in, or {@link Flow#UNKNOWN}. */
    double of(DataRecords record) {
        long sampler = record.number(Element.SAMPLER_ID, Element.SELECTOR_ID);
        long inInterface = record.number(Element.IN_INTERFACE);
        double rate = find(own, ownAgreed, sampler, inInterface);
        if (rate > 0 || shared == null) {
            return rate;
        }
        // Another stream may come from a process that samples differently. Its rate is used only if its template, its
        // sampler id or the layout links it to this record.
        if (isBorrowed) {
            rate = find(shared, sharedAgreed, sampler, inInterface);
        } else if (sampler > 0 || (sampler == 0 && inherited > 0)) {
            rate = shared.near(RateScope.SAMPLER, sampler, micros, staleBeforeMicros);
        } else {
            rate = inherited;
        }
        borrowedRates += rate > 0 ? 1 : 0;
        return rate;
    }

    /** How many records were given a rate from another port or file. */
    long borrowedRates() {
        return borrowedRates;
    }

    private double find(SamplingRates rates, double agreed, long sampler, long inInterface) {
        if (rates.isEmpty()) {
            return Flow.UNKNOWN;
        }
        double rate = rates.likeliest(RateScope.SAMPLER, sampler, micros, staleBeforeMicros);
        if (rate < 0) {
            rate = rates.likeliest(RateScope.INTERFACE, inInterface, micros, staleBeforeMicros);
        }
        if (rate < 0) {
            rate = rates.likeliest(RateScope.TEMPLATE, templateId, micros, staleBeforeMicros);
        }
        if (rate < 0) {
            rate = rates.likeliest(RateScope.DOMAIN, 0, micros, staleBeforeMicros);
        }
        return rate < 0 && sampler < 0 ? agreed : rate;
    }
}
