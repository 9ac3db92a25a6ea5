package dev.tracevault.netflow.internal;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Decodes each data set as soon as enough is known to, and holds it until then. */
final class DataSets {
    private final Exporters exporters;
    private final HeldSets held;
    private final FlowOutput output;
    private final FlowRecords flows;
    private final long rateWaitMicros;

    /** The flow sets that can be decoded when the current message ends, as it may yet give their sampling rate. */
    private final List<Ready> ready = new ArrayList<>();

    private long dataRecords;
    private long setsWithoutTemplate;

    private record Ready(long heldNumber, DataSet set, Template template) {}

    DataSets(Exporters exporters, HeldSets held, FlowOutput output, SampledHeaders headers, Duration rateWait) {
        this.rateWaitMicros = rateWait.toMillis() * 1000;
        this.exporters = exporters;
        this.held = held;
        this.output = output;
        this.flows = new FlowRecords(output, headers);
    }

    void accept(DataSet set, Session session) {
        Template template = session.template(set.templateId());

        if (template != null) {
            dataRecords += template.runs() == 1
                    ? (set.end() - set.start()) / template.minRecordBytes()
                    : count(set.records(template));
            dispatch(Long.MAX_VALUE, set, template, session);
        } else if (set.end() > set.start()) {
            setsWithoutTemplate++;
            held.hold(set, null);
        }
    }

    void templateArrived(Session session, int id) {
        Template template = requireNonNull(session.template(id));
        held.release(session.key, id).forEach(early -> dispatch(early.number(), early.set(), template, session));
    }

    void endMessage(Message message, Session session) {
        if (!session.rates.isWorthWaitingAt(message.exportMicros())) {
            releaseForRate(session);
        }
        // In the order of arrival, so that a connection's updates come before its teardown.
        ready.sort(Comparator.comparingLong(Ready::heldNumber));
        for (Ready next : ready) {
            if (lacksRate(message, next.set(), next.template(), session)) {
                session.rates.waitUntil(message.exportMicros() + rateWaitMicros);
                held.hold(next.set(), next.template());
            } else {
                decodeFlows(next.set(), next.template(), session);
            }
        }
        ready.clear();
        while (held.isOverBudget()) {
            giveUp(held.removeOldest(), Loss.HELD_TOO_LONG);
        }
    }

    ExportDecoder.Counts counts() {
        return new ExportDecoder.Counts(dataRecords, setsWithoutTemplate);
    }

    List<Export> takeWaiting(long sinceMicros) {
        List<Export> waiting = new ArrayList<>();
        while (!held.isEmpty()) {
            HeldSets.Held oldest = held.removeOldest();
            if (oldest.template() == null && oldest.set().message().receivedMicros() >= sinceMicros) {
                waiting.add(Restated.of(oldest.set()));
            } else {
                giveUp(oldest, Loss.NO_TEMPLATE);
            }
        }
        return waiting;
    }

    void finish() {
        while (!held.isEmpty()) {
            giveUp(held.removeOldest(), Loss.NO_TEMPLATE);
        }
    }

    private void dispatch(long heldNumber, DataSet set, Template template, Session session) {
        if (template.isOptions()) {
            readOptions(set, template, session);
        } else if (!output.isRecalled(set.source()) || FirewallConnections.appliesTo(template)) {
            ready.add(new Ready(heldNumber, set, template));
        }
    }

    private void readOptions(DataSet set, Template template, Session session) {
        DataRecords record = set.records(template);
        boolean taught = false;
        while (record.advance()) {
            // Options about another observation domain name it as their scope (RFC 7011, section 3.4.2.1).
            long domain = record.number(Element.OBSERVATION_DOMAIN);
            Session subject = domain <= 0 ? session : exporters.session(session.key.inDomain(domain));
            taught |= subject.learn(record);
            exporters.keepWithinBudget(subject, set.source());
            set.source().note("options records, which are not flows");
        }
        if (taught) {
            session.remember(set, template);
        }
        countRemainder(set, record);
    }

    private boolean lacksRate(Message message, DataSet set, Template template, Session session) {
        return rateWaitMicros > 0
                && !SamplingRates.isStatedIn(template)
                && session.rates.isWorthWaitingAt(message.exportMicros())
                && !output.overridesRateOf(session.key.sender())
                && !output.isRecalled(set.source());
    }

    private void releaseForRate(Session session) {
        held.release(session.key, HeldSets.SAMPLING_RATE)
                .forEach(early -> decodeFlows(early.set(), requireNonNull(early.template()), session));
    }

    private static int count(DataRecords records) {
        int count = 0;
        while (records.advance()) {
            count++;
        }
        return count;
    }

    private void giveUp(HeldSets.Held oldest, Loss loss) {
        DataSet set = oldest.set();
        Template template = oldest.template();
        if (template == null) {
            loss.count(set.source());
            set.source()
                    .hint(
                            "exporters repeat their templates every few minutes; ingest such a capture in one command with the one before or after it");
        } else {
            Session session = exporters.session(set.message().session());
            session.rates.stopWaiting();
            decodeFlows(set, template, session);
            releaseForRate(session);
        }
    }

    private void decodeFlows(DataSet set, Template template, Session session) {
        DataRecords record = set.records(template);
        flows.decode(set, template, record, session);
        countRemainder(set, record);
    }

    private static void countRemainder(DataSet set, DataRecords record) {
        if (!set.cut() && record.endsInsideRecord()) {
            Loss.RECORD_CUT_SHORT.count(set.source());
        }
    }
}
