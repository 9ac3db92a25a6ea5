package dev.tracevault.ingest.format;

import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;

/** Runs the decoders of one ingest, on local threads or in a cluster's tasks. */
public interface Driver {
    /**
     * Is told of every input ahead, in time order.
     *
     * @return the inputs to pass to {@link #read}, without those that were given to {@code unreadable}
     */
    default List<Recognised> prepare(List<Recognised> inputs, BiConsumer<Recognised, IOException> unreadable) {
        return inputs;
    }

    /** Returns once the content is no longer needed, and the source knows where it ends. */
    void read(Recognised input, Source source, Content content);

    /** Returns once every row is in the commit, and every source has its counts. */
    void finish();
}
