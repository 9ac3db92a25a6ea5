package dev.tracevault.ingest;

import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.vault.StagedEvidence;
import dev.tracevault.vault.Transaction;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Makes a pipe readable more than once, without putting it on disk in clear. */
final class SealedCopy {
    private SealedCopy() {}

    /** Returns a file as it is. A pipe is sealed into the transaction's staging area, and can be read until that ends. */
    static Input of(Input input, Transaction transaction, int threads) throws IOException {
        if (input.isRepeatable()) {
            return input;
        }
        try (InputStream original = input.original()) {
            StagedEvidence sealed = transaction.stageEvidence(original, threads);
            return FileInput.copyOf(input, sealed.originalBytes(), () -> sealed.openOriginal(threads));
        }
    }

    /** Does the same for each input. One that cannot be read is left out. */
    static List<Recognised> ofAll(
            List<Recognised> inputs,
            Transaction transaction,
            int threads,
            BiConsumer<Recognised, IOException> unreadable) {
        List<Recognised> copies = new ArrayList<>();
        for (Recognised input : inputs) {
            try {
                copies.add(input.readFrom(of(input.input(), transaction, threads)));
            } catch (IOException e) {
                unreadable.accept(input, e);
            }
        }
        return copies;
    }
}
