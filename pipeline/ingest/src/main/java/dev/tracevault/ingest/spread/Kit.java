package dev.tracevault.ingest.spread;

import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.SavedState;
import dev.tracevault.seal.internal.LentFileKeys;
import dev.tracevault.vault.VaultGrant;
import dev.tracevault.vault.write.TaskWriter;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The secrets of an ingest's tasks: what opens its inputs, and what writes its rows. */
record Kit(
        LentFileKeys inputKeys,
        VaultGrant vault,
        String stagingId,
        @Nullable String sensor) implements Serializable {
    /** Writes rows, and returns what it learned of exporters. */
    interface Work {
        List<SavedState> run(Supplier<RowSink> sinks) throws IOException;
    }

    /** {@code sources} are read once the work is done. */
    Written write(List<Source> sources, Work work) throws IOException {
        try (TaskWriter writer = vault.write(stagingId, sensor)) {
            List<SavedState> state = work.run(writer::newSink);
            return new Written(writer.finish(), Written.accountsOf(sources), state);
        }
    }
}
