package dev.tracevault.ingest.distributed;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.MergeOrder;
import dev.tracevault.capture.packet.Summaries;
import dev.tracevault.filesystem.Places;
import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.io.FileErrors;
import java.io.Closeable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the payloads that were not shuffled from the capture files, of which it keeps a limited number open. */
final class PayloadFetcher implements Summaries.Fetcher, Closeable {
    private final List<SharedFile> files;
    /** The open files by their index in {@link #files}, with the least recently used first. */
    private final Map<Integer, RandomInput> open = new LinkedHashMap<>(16, 0.75f, true);

    PayloadFetcher(List<SharedFile> files) {
        this.files = files;
    }

    @Override
    public byte[] fetch(int source, long offset, int length) {
        try {
            RandomInput input = open.get(source);
            if (input == null) {
                if (open.size() == MergeOrder.MAX_OVERLAPPING_FILES) {
                    requireNonNull(open.remove(open.keySet().iterator().next())).close();
                }
                input = files.get(source).openStored();
                open.put(source, input);
            }
            return input.read(offset, length);
        } catch (IOException e) {
            throw FileErrors.cannot("read", Places.of(files.get(source).place()), e);
        }
    }

    @Override
    public void close() throws IOException {
        for (RandomInput input : open.values()) {
            input.close();
        }
    }
}
