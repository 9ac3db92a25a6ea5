package dev.tracevault.ingest;

import dev.tracevault.capture.MergeOrder;
import dev.tracevault.ingest.input.Input;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * An input whose first bytes have told its format and when it starts.
 *
 * @param kind the format's name, as stored in {@code sources}. The same bytes read as another kind are another source
 * @param startMicros part of the source's identity, and so never worked out differently
 * @param order when its first record is, and that of its family's next input
 */
public record Recognised(Input input, InputFamily family, String kind, long startMicros, MergeOrder.Start order) {
    public Recognised(Input input, InputFamily family, String kind, long startMicros) {
        this(input, family, kind, startMicros, new MergeOrder.Start(startMicros, Long.MAX_VALUE));
    }

    /** The same, to be read from a copy. */
    public Recognised readFrom(Input copy) {
        return new Recognised(copy, family, kind, startMicros, order);
    }

    /** Sorts inputs by time, and tells each when the next of its family starts. */
    static void putInOrder(List<Recognised> inputs) {
        inputs.sort(Comparator.comparingLong(one -> one.order.micros()));
        Map<InputFamily, Long> nextMicros = new HashMap<>();
        for (int index = inputs.size() - 1; index >= 0; index--) {
            Recognised one = inputs.get(index);
            MergeOrder.Start order =
                    new MergeOrder.Start(one.order.micros(), nextMicros.getOrDefault(one.family, Long.MAX_VALUE));
            inputs.set(index, new Recognised(one.input, one.family, one.kind, one.startMicros, order));
            nextMicros.put(one.family, order.micros());
        }
    }
}
