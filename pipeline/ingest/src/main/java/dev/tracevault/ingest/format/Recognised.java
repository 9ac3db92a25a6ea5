package dev.tracevault.ingest.format;

import dev.tracevault.capture.MergeOrder;
import dev.tracevault.ingest.input.Input;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * An input whose first bytes have shown its format and when it starts.
 *
 * @param kind the format's name, as stored in {@code sources}; the same bytes read as another kind are another source
 * @param startMicros part of the source's identity, so a later release must work it out in the same way
 * @param order the time of its first record, and that of the next input in the same format
 */
public record Recognised(Input input, InputFormat format, String kind, long startMicros, MergeOrder.Start order) {
    public Recognised(Input input, InputFormat format, String kind, long startMicros) {
        this(input, format, kind, startMicros, new MergeOrder.Start(startMicros, Long.MAX_VALUE));
    }

    /** Returns the same input, to be read from a copy. */
    public Recognised readFrom(Input copy) {
        return new Recognised(copy, format, kind, startMicros, order);
    }

    /** Sorts inputs by time, and tells each one when the next input of its format starts. */
    public static void putInOrder(List<Recognised> inputs) {
        // Of two copies of a packet the first counts, so a capture with a short snap length must not come first.
        inputs.sort(Comparator.comparingLong((Recognised one) -> one.order.micros())
                .thenComparingInt(one -> -TrafficFormat.snapLengthOf(one)));
        Map<InputFormat, Long> nextMicros = new HashMap<>();
        for (int index = inputs.size() - 1; index >= 0; index--) {
            Recognised one = inputs.get(index);
            MergeOrder.Start order =
                    new MergeOrder.Start(one.order.micros(), nextMicros.getOrDefault(one.format, Long.MAX_VALUE));
            inputs.set(index, new Recognised(one.input, one.format, one.kind, one.startMicros, order));
            nextMicros.put(one.format, order.micros());
        }
    }
}
