package dev.tracevault.ingest;

import dev.tracevault.ingest.input.ChunkSum;
import dev.tracevault.ingest.input.Fingerprint;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.table.TableFile;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A file of a reference table, with its whole content. */
final class TableInput {
    final Input input;
    final TableFile file;
    private final byte[] content;

    TableInput(Input input, byte[] content, TableFile file) {
        this.input = input;
        this.content = content;
        this.file = file;
    }

    int size() {
        return content.length;
    }

    /** The longest of the sources that this input repeats or continues. */
    Optional<KnownSource> earlierAmong(List<KnownSource> sources) {
        return sources.stream()
                .filter(known -> known.size() <= size() && known.headSum() == headSum((int) known.size()))
                .sorted(Comparator.comparingLong(KnownSource::size).reversed())
                .filter(known -> known.fingerprint().equals(Fingerprint.of(content, (int) known.size())))
                .findFirst();
    }

    long rowsSharedWith(KnownSource earlier) throws IOException {
        return file.rowsSharedWith(Arrays.copyOf(content, (int) earlier.size()));
    }

    KnownSource identity(Source source) {
        return new KnownSource(
                source.id(),
                input.fullName(),
                file.kind(),
                KnownSource.leadSum(content, 0),
                headSum(size()),
                Fingerprint.of(content, size()),
                size(),
                size(),
                source.hasRecords(),
                null);
    }

    private long headSum(int size) {
        return ChunkSum.of(content, 0, Math.min(size, Input.HEAD_BYTES));
    }
}
