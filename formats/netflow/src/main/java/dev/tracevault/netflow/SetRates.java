package dev.tracevault.netflow;

import dev.tracevault.netflow.SamplingRates.Scope;
import org.jspecify.annotations.Nullable;

/** Finds the announced sampling rates of one data set's records. */
final class SetRates {
    private final SamplingRates own;
    private final @Nullable SamplingRates shared;
    private final boolean isBorrowed;
    private final int templateId;
    private final long micros;
    private final long freshMicros;

    /** For an IPFIX file without rates, the rate of the same template in the file before. */
    private double inherited = Flow.UNKNOWN;

    private final double ownAgreed;
    private final double sharedAgreed;
    private long fromElsewhere;

    /** {@code isBorrowed} says that the set's template came from the shared session, and so may its rate. */
    SetRates(DataSet set, Template template, Session session, @Nullable Session sharedSession, boolean isBorrowed) {
        this.own = session.rates;
        this.shared = sharedSession == null ? null : sharedSession.rates;
        this.isBorrowed = isBorrowed;
        this.templateId = set.templateId();
        this.micros = set.message().clockMicros();
        this.freshMicros = session.freshMicros();
        this.ownAgreed = own.agreedAt(micros, freshMicros);
        this.sharedAgreed = shared != null && isBorrowed ? shared.agreedAt(micros, freshMicros) : Flow.UNKNOWN;
        if (shared != null && session.key.isFile()) {
            // A file does not name its exporter. The same template in the same domain, soon after, is taken for the
            // same.
            double rate = find(own, ownAgreed, Flow.UNKNOWN, Flow.UNKNOWN);
            if (own.isEmpty()) {
                inherited = shared.near(Scope.LAYOUT, template.layoutHash(), micros, freshMicros);
                rate = inherited;
            }
            if (rate > 0) {
                shared.put(Scope.LAYOUT, template.layoutHash(), micros, rate);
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
        // Another stream may be another process that samples differently, so its rate needs some tie to this record.
        if (isBorrowed) {
            rate = find(shared, sharedAgreed, sampler, inInterface);
        } else if (sampler > 0 || (sampler == 0 && inherited > 0)) {
            rate = shared.near(Scope.SAMPLER, sampler, micros, freshMicros);
        } else {
            rate = inherited;
        }
        fromElsewhere += rate > 0 ? 1 : 0;
        return rate;
    }

    /** How many records have had the rate of another port or file. */
    long fromElsewhere() {
        return fromElsewhere;
    }

    private double find(SamplingRates rates, double agreed, long sampler, long inInterface) {
        if (rates.isEmpty()) {
            return Flow.UNKNOWN;
        }
        double rate = rates.likeliest(Scope.SAMPLER, sampler, micros, freshMicros);
        if (rate < 0) {
            rate = rates.likeliest(Scope.INTERFACE, inInterface, micros, freshMicros);
        }
        if (rate < 0) {
            rate = rates.likeliest(Scope.TEMPLATE, templateId, micros, freshMicros);
        }
        if (rate < 0) {
            rate = rates.likeliest(Scope.DOMAIN, 0, micros, freshMicros);
        }
        return rate < 0 && sampler < 0 ? agreed : rate;
    }
}
