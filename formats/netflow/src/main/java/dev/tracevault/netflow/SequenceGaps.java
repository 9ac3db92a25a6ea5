package dev.tracevault.netflow;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.SequenceWindow.CountingMethod;
import dev.tracevault.netflow.SequenceWindow.MethodScore;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds what was lost on the way from exporters, by the gaps in their sequence numbers. A jump between two inputs is
 * not counted: perhaps nobody was listening, or the file between them may be ingested later.
 */
final class SequenceGaps {
    private static final int MAX_STREAMS = 8192;

    private record Device(@Nullable IpAddress address, ExportProtocol protocol) {}

    private record StreamKey(long port, long domain) {}

    /**
     * A device's numbers, both stream by stream and combined. Each stream should have its own counter, but some devices
     * use one for all.
     */
    private record DeviceWindows(SequenceWindow combined, Map<StreamKey, SequenceWindow> byStream) {}

    private final Map<Device, DeviceWindows> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
    private final ReportedLoss loss;
    private @Nullable Source current;
    private int streams;

    SequenceGaps(ReportedLoss loss) {
        this.loss = loss;
    }

    /** {@code domain} is whatever tells a sender's streams apart: an observation domain, an engine or an agent. */
    void add(
            Sender sender, ExportProtocol protocol, long domain, SequenceWindow.SequencedExport export, Source source) {
        if (current != null && !current.equals(source)) {
            settle();
            leastRecentFirst.clear();
            streams = 0;
        }
        current = source;
        DeviceWindows device = leastRecentFirst.computeIfAbsent(
                new Device(sender.address(), protocol),
                unused -> new DeviceWindows(newWindow(protocol), new HashMap<>()));
        streams -= device.byStream().size();
        device.combined().add(export);
        device.byStream()
                .computeIfAbsent(new StreamKey(sender.stream(), domain), unused -> newWindow(protocol))
                .add(export);
        streams += device.byStream().size();
        for (Iterator<Map.Entry<Device, DeviceWindows>> leastRecent =
                        leastRecentFirst.entrySet().iterator();
                streams > MAX_STREAMS;
                leastRecent.remove()) {
            Map.Entry<Device, DeviceWindows> forgotten = leastRecent.next();
            settle(forgotten.getKey(), forgotten.getValue(), source);
            streams -= forgotten.getValue().byStream().size();
        }
    }

    /** Reports the gaps so far. The next source is assumed to continue this one, as it does in the collector. */
    void settle() {
        Source source = current;
        if (source != null) {
            leastRecentFirst.forEach((device, windows) -> settle(device, windows, source));
        }
        current = null;
    }

    private void settle(Device device, DeviceWindows windows, Source source) {
        MethodScore combined = windows.combined().settle();
        List<MethodScore> byStream =
                windows.byStream().values().stream().map(SequenceWindow::settle).toList();
        boolean hasOneCounter = combined.isCredible()
                && combined.exact
                        > byStream.stream().mapToLong(score -> score.exact).sum();
        for (MethodScore score : hasOneCounter ? List.of(combined) : byStream) {
            if (score.isCredible()) {
                ReportedLoss.Kind kind = score.method == CountingMethod.DATAGRAMS
                        ? ReportedLoss.Kind.MISSING_DATAGRAMS
                        : ReportedLoss.Kind.MISSING_RECORDS;
                loss.count(kind, device.address(), score.missing, source);
            }
        }
        windows.combined().clearMissing();
        windows.byStream().values().forEach(SequenceWindow::clearMissing);
    }

    private static SequenceWindow newWindow(ExportProtocol protocol) {
        return new SequenceWindow(
                switch (protocol) {
                    case NETFLOW_V5 ->
                        List.of(CountingMethod.RECORDS, CountingMethod.OWN_RECORDS, CountingMethod.DATAGRAMS);
                    case NETFLOW_V9 -> List.of(CountingMethod.values());
                    case IPFIX ->
                        List.of(
                                CountingMethod.RECORDS,
                                CountingMethod.FLOWS,
                                CountingMethod.OWN_RECORDS,
                                CountingMethod.OWN_FLOWS,
                                CountingMethod.DATAGRAMS);
                    case SFLOW_V5 -> List.of(CountingMethod.DATAGRAMS);
                });
    }
}
