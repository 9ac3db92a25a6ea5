package dev.tracevault.netflow;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decodes each data set once its template and sampling rate are known, and holds it until then. */
final class DataSets {
    private final Exporters exporters;
    private final HeldSets held;
    private final FlowOutput output;
    private final FlowRecords flows;
    private final long rateWaitMicros;

    /**
     * Sets of flows that have a template. They are decoded when the current message ends, since a later set in it may
     * give their sampling rate.
     */
    private final List<ReadySet> ready = new ArrayList<>();

    private long setsWithoutTemplate;
    private boolean tiesInputs;

    private record ReadySet(long arrivalOrder, DataSet set, Template template) {}

    DataSets(Exporters exporters, HeldSets held, FlowOutput output, SampledHeaders headers, Duration rateWait) {
        this.rateWaitMicros = rateWait.toMillis() * 1000;
        this.exporters = exporters;
        this.held = held;
        this.output = output;
        this.flows = new FlowRecords(exporters, output, headers);
    }

    /** Returns the set's template, or null if it has to wait for one. */
    @Nullable
    Template accept(DataSet set, Session session) {
        Template template = session.templates
                .of(set.templateId())
                .current(set.message().clockMicros(), session.staleBeforeMicros());
        if (template != null) {
            dispatch(Long.MAX_VALUE, set, template, session);
        } else if (set.end() > set.start()) {
            setsWithoutTemplate += fallbackFor(set) == null ? 1 : 0;
            held.hold(set, null);
        }
        return template;
    }

    void templateArrived(Session session, int id, Template template) {
        held.release(session.key, id).forEach(early -> dispatch(early.arrivalOrder(), early.set(), template, session));
    }

    void endMessage(MessageHeader message, Session session) {
        if (!session.rates.isWorthWaitingAt(message.exportMicros())) {
            releaseForRate(session);
        }
        // In the order of arrival, so that a connection's updates come before its teardown.
        ready.sort(Comparator.comparingLong(ReadySet::arrivalOrder));
        for (ReadySet next : ready) {
            if (lacksRate(message, next.set(), next.template(), session)) {
                session.rates.waitUntil(message.exportMicros() + rateWaitMicros);
                held.hold(next.set(), next.template());
            } else {
                decodeFlows(next.set(), next.template(), session, false);
            }
        }
        ready.clear();
        while (held.isOverBudget()) {
            giveUp(held.removeOldest(), SkipCause.HELD_TOO_LONG);
        }
    }

    long setsWithoutTemplate() {
        return setsWithoutTemplate;
    }

    /**
     * Whether any data so far depended on other inputs, or gave state other than templates that other inputs may need.
     */
    boolean tiesInputs() {
        return tiesInputs;
    }

    /**
     * Stops holding the sets of the chosen sessions. Returns those that arrived since {@code sinceMicros} and still
     * have no template.
     */
    List<DataSet> stopWaiting(Predicate<Session.Key> sessions, long sinceMicros) {
        List<HeldSets.HeldSet> others = new ArrayList<>();
        // Options go first, since they may give the rates of the flows.
        for (HeldSets.HeldSet next : held.releaseAll(sessions)) {
            Template fallback = next.template() == null ? fallbackFor(next.set()) : null;
            if (fallback != null && fallback.isOptions()) {
                giveUp(next, SkipCause.NO_TEMPLATE);
            } else {
                others.add(next);
            }
        }
        List<DataSet> waiting = new ArrayList<>();
        for (HeldSets.HeldSet next : others) {
            if (next.template() == null
                    && next.set().message().receivedMicros() >= sinceMicros
                    && fallbackFor(next.set()) == null) {
                waiting.add(next.set());
            } else {
                giveUp(next, SkipCause.NO_TEMPLATE);
            }
        }
        return waiting;
    }

    private void dispatch(long arrivalOrder, DataSet set, Template template, Session session) {
        if (template.isOptions()) {
            readOptions(set, template, session);
        } else if (isNeeded(set, template)) {
            ready.add(new ReadySet(arrivalOrder, set, template));
        }
    }

    /** Flows that the vault holds already are decoded only for the counters that later ones build on. */
    private boolean isNeeded(DataSet set, Template template) {
        return !output.isAlreadyStored(set.source()) || FlowRecords.repeatsCounters(template);
    }

    private void readOptions(DataSet set, Template template, Session session) {
        DataRecords record = set.records(template);
        long micros = set.message().clockMicros();
        while (record.advance()) {
            // Options about another observation domain name it as their scope (RFC 7011, section 3.4.2.1).
            long domain = record.number(Element.OBSERVATION_DOMAIN);
            Session subject = domain <= 0 ? session : exporters.session(session.key.inDomain(domain));
            subject.advanceTo(micros);
            if (subject.learn(record, micros) && subject.key.sharesTemplates()) {
                tiesInputs = true;
                Session shared = exporters.shared(subject.key, micros);
                shared.learn(record, micros);
                exporters.keepWithinBudget(shared, set.source());
            }
            exporters.keepWithinBudget(subject, set.source());
            set.source().note("options records, which are not flows");
        }
        countRemainder(set, record);
    }

    private boolean lacksRate(MessageHeader message, DataSet set, Template template, Session session) {
        return rateWaitMicros > 0
                && !SamplingRates.isStatedIn(template)
                && session.rates.isWorthWaitingAt(message.exportMicros())
                && !output.overridesRateOf(session.key.sender())
                && !output.isAlreadyStored(set.source());
    }

    private void releaseForRate(Session session) {
        held.release(session.key, HeldSets.SAMPLING_RATE)
                .forEach(early -> decodeFlows(early.set(), requireNonNull(early.template()), session, false));
    }

    private void giveUp(HeldSets.HeldSet oldest, SkipCause cause) {
        DataSet set = oldest.set();
        Template template = oldest.template();
        Session session = sessionOf(set);
        if (template != null) {
            session.rates.stopWaiting();
            decodeFlows(set, template, session, false);
            releaseForRate(session);
            return;
        }
        tiesInputs = true;
        Template fallback = fallbackFor(set);
        if (fallback == null) {
            cause.count(set.source());
            set.source()
                    .hint(
                            "exporters repeat their templates every few minutes; ingest captures oldest first, or in one command");
            return;
        }
        boolean isBorrowed = !fallback.equals(savedTemplate(set, session));
        if (isBorrowed) {
            set.source().note("data sets decoded with a template from another port or file");
        }
        if (fallback.isOptions()) {
            readOptions(set, fallback, session);
        } else if (isNeeded(set, fallback)) {
            decodeFlows(set, fallback, session, isBorrowed);
        }
    }

    /**
     * The template to use if the set's own does not come: one that its session announced long before or soon after, or else
     * another port's or file's. Any of these may be wrong, so it must divide the set into whole records.
     */
    private @Nullable Template fallbackFor(DataSet set) {
        Session session = sessionOf(set);
        Template template = savedTemplate(set, session);
        if (template == null && session.key.sharesTemplates()) {
            AnnouncedValues<Template> shared =
                    exporters.shared(set.message()).templates.of(set.templateId());
            long micros = set.message().clockMicros();
            template = session.key.isFile()
                    ? shared.near(micros, session.staleBeforeMicros())
                    : shared.likeliest(micros, session.staleBeforeMicros());
        }
        return template != null && set.fits(template) ? template : null;
    }

    private static @Nullable Template savedTemplate(DataSet set, Session session) {
        return session.templates
                .of(set.templateId())
                .likeliest(set.message().clockMicros(), session.staleBeforeMicros());
    }

    /** The set's session. It is a new, empty one if the original was evicted while the set was held. */
    private Session sessionOf(DataSet set) {
        Session session = exporters.session(set.message().session());
        session.advanceTo(set.message().clockMicros());
        exporters.keepWithinBudget(session, set.source());
        return session;
    }

    private void decodeFlows(DataSet set, Template template, Session session, boolean isBorrowed) {
        DataRecords record = set.records(template);
        tiesInputs = tiesInputs || FlowRecords.repeatsCounters(template);
        flows.decode(set, template, record, session, isBorrowed);
        countRemainder(set, record);
    }

    private static void countRemainder(DataSet set, DataRecords record) {
        if (!set.cut() && record.endsInsideRecord()) {
            SkipCause.RECORD_CUT_SHORT.count(set.source());
        }
    }
}
