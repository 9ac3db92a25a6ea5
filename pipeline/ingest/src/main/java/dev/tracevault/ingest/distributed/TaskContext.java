package dev.tracevault.ingest.distributed;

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

/**
 * What each task of an ingest needs in order to open the inputs and to write rows. It holds keys, so it travels
 * encrypted.
 */
record TaskContext(
        LentFileKeys inputKeys,
        VaultGrant vault,
        String stagingId,
        @Nullable String sensor) implements Serializable {
    /** Writes rows, and returns the decoder's state for the next ingest. */
    interface Work {
        List<SavedState> run(Supplier<RowSink> sinks) throws IOException;
    }

    /** Runs the work, and then returns its files with the counts that it left in {@code sources}. */
    TaskResult write(List<Source> sources, Work work) throws IOException {
        try (TaskWriter writer = vault.write(stagingId, sensor)) {
            List<SavedState> state = work.run(writer::newSink);
            return new TaskResult(writer.finish(), TaskResult.accountsOf(sources), state);
        }
    }
}
