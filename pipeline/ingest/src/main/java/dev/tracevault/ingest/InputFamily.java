package dev.tracevault.ingest;

import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.spread.Spread;
import dev.tracevault.model.Content;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Some formats that are decoded together, such as the two that hold packets. */
public interface InputFamily {
    /** Tells from an input's first bytes whether it is one of these formats. Its name plays no part. */
    Optional<Recognised> recognise(Input input) throws IOException;

    /** Each sink serves one thread at a time. */
    Decoder newDecoder(Supplier<RowSink> sinks, Executor workers);

    /** A decoder whose work is done by tasks on a cluster. It is given all its inputs ahead. */
    Decoder newDecoder(Spread spread, List<Recognised> inputs);

    /** Reads a family's inputs in time order, so that rotated files make one stream. */
    interface Decoder {
        /** Called before any input, with the files of {@code sources} that the vault holds. */
        default void recall(Vault vault, List<DataFile> sourceFiles) {}

        /** Called before any input. A decoder of flows goes on from this state, and updates it when it finishes. */
        default void resume(ExporterStates states) {}

        /** Returns once the content is no longer needed, and the source knows its records and its end. */
        void read(Recognised input, Source source, Content content);

        /** Returns once every row has been written. */
        void finish();
    }
}
