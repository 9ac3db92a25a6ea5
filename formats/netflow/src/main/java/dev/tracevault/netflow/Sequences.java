package dev.tracevault.netflow;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.Numbering.Fit;
import dev.tracevault.netflow.Numbering.Step;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds what was lost on the way from exporters, by the gaps in their sequence numbers. The time between two inputs is no
 * gap: nobody may have been listening, or the file for it may be ingested later.
 */
final class Sequences {
    private static final int MAX_STREAMS = 8192;

    private record Device(@Nullable IpAddress address, ExportProtocol protocol) {}

    private record Stream(long port, long domain) {}

    /** Each of a device's streams should count for itself, but some devices have one counter for all. */
    private record Numberings(Numbering together, Map<Stream, Numbering> apart) {}

    private final Map<Device, Numberings> quietestFirst = new LinkedHashMap<>(16, 0.75f, true);
    private final ReportedLoss loss;
    private @Nullable Source current;
    private int streams;

    Sequences(ReportedLoss loss) {
        this.loss = loss;
    }

    /** {@code domain} is whatever tells a sender's streams apart: an observation domain, an engine or an agent. */
    void add(Sender sender, ExportProtocol protocol, long domain, Numbering.Numbered export, Source source) {
        if (current != null && !current.equals(source)) {
            settle();
            quietestFirst.clear();
            streams = 0;
        }
        current = source;
        Numberings device = quietestFirst.computeIfAbsent(
                new Device(sender.address(), protocol),
                unused -> new Numberings(newNumbering(protocol), new HashMap<>()));
        streams -= device.apart().size();
        device.together().add(export);
        device.apart()
                .computeIfAbsent(new Stream(sender.stream(), domain), unused -> newNumbering(protocol))
                .add(export);
        streams += device.apart().size();
        for (Iterator<Map.Entry<Device, Numberings>> quietest =
                        quietestFirst.entrySet().iterator();
                streams > MAX_STREAMS;
                quietest.remove()) {
            Map.Entry<Device, Numberings> forgotten = quietest.next();
            settle(forgotten.getKey(), forgotten.getValue(), source);
            streams -= forgotten.getValue().apart().size();
        }
    }

    /** Reports the gaps so far. The next source is taken to follow without a break, as a collector's rolls do. */
    void settle() {
        Source source = current;
        if (source != null) {
            quietestFirst.forEach((device, numberings) -> settle(device, numberings, source));
        }
        current = null;
    }

    private void settle(Device device, Numberings numberings, Source source) {
        Fit together = numberings.together().settle();
        List<Fit> apart =
                numberings.apart().values().stream().map(Numbering::settle).toList();
        boolean hasOneCounter = together.isCredible()
                && together.exact > apart.stream().mapToLong(fit -> fit.exact).sum();
        for (Fit fit : hasOneCounter ? List.of(together) : apart) {
            if (fit.isCredible()) {
                ReportedLoss.Kind kind = fit.step == Step.DATAGRAMS
                        ? ReportedLoss.Kind.MISSING_DATAGRAMS
                        : ReportedLoss.Kind.MISSING_RECORDS;
                loss.count(kind, device.address(), fit.missing, source);
            }
        }
        numberings.together().clearMissing();
        numberings.apart().values().forEach(Numbering::clearMissing);
    }

    private static Numbering newNumbering(ExportProtocol protocol) {
        return new Numbering(
                switch (protocol) {
                    case NETFLOW_V5 -> List.of(Step.RECORDS, Step.OWN_RECORDS, Step.DATAGRAMS);
                    case NETFLOW_V9 -> List.of(Step.values());
                    case IPFIX -> List.of(Step.RECORDS, Step.FLOWS, Step.OWN_RECORDS, Step.OWN_FLOWS, Step.DATAGRAMS);
                    case SFLOW_V5 -> List.of(Step.DATAGRAMS);
                });
    }
}
