package dev.tracevault.collector;

import dev.tracevault.model.ForwardingWriter;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import java.util.HashMap;
import java.util.Map;

/**
 * A sink for decoders that outlive a commit. Their writers stay the same, while the rows go to each roll's own sink.
 */
final class SwitchedSink implements RowSink {
    private final Map<String, Switched> writers = new HashMap<>();
    private RowSink target = RowSink.DISCARDING;

    void switchTo(RowSink next) {
        target = next;
        writers.values().forEach(writer -> writer.forwardTo(next.writer(writer.table)));
    }

    @Override
    public RowWriter writer(Table table) {
        return writers.computeIfAbsent(table.name(), name -> new Switched(table, target.writer(table)));
    }

    private static final class Switched extends ForwardingWriter {
        final Table table;

        Switched(Table table, RowWriter row) {
            super(row);
            this.table = table;
        }
    }
}
