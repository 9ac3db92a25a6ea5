package dev.tracevault.cluster.internal.formats;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Moves the edges of Hadoop's splits to where records start. */
public final class IndexedSplits {
    private IndexedSplits() {}

    public static <V> List<InputSplit> align(
            List<InputSplit> plain, Configuration settings, RecordScanner.Opener<V> opener) throws IOException {
        List<InputSplit> aligned = new ArrayList<>();
        // A file that is named twice is read twice, as in any format, and its splits then start at 0 again.
        for (int first = 0, end; first < plain.size(); first = end) {
            List<FileSplit> ofFile = new ArrayList<>(List.of((FileSplit) plain.get(first)));
            for (end = first + 1; end < plain.size() && ((FileSplit) plain.get(end)).getStart() > 0; end++) {
                ofFile.add((FileSplit) plain.get(end));
            }
            try {
                aligned.addAll(alignFile(ofFile, settings, opener));
            } catch (IOException e) {
                throw StoredFile.cannotRead(ofFile.get(0).getPath(), e);
            }
        }
        return aligned;
    }

    private static List<IndexedSplit> alignFile(
            List<FileSplit> plain, Configuration settings, RecordScanner.Opener<?> opener) throws IOException {
        Path path = plain.get(0).getPath();
        List<IndexedSplit> aligned = new ArrayList<>();
        if (plain.size() == 1) {
            // A single split needs no index or fingerprint, so a folder of many small files is planned without opening
            // any.
            FileSplit whole = plain.get(0);
            return List.of(new IndexedSplit(
                    path, whole.getLength(), "", SyncPoint.START, SyncPoint.END, whole.getLocations()));
        }
        try (StoredFile stored = StoredFile.open(path, settings)) {
            String fingerprint = stored.fingerprint();
            BoundaryIndex index = indexOf(stored, IndexFile.of(stored.path(), settings, fingerprint), opener);
            if (!index.damage().isEmpty()) {
                DamagePolicy.requireAllowed(index.damage(), settings);
            }
            for (int number = 0; number < plain.size(); number++) {
                SyncPoint from = index.from(plain.get(number).getStart());
                SyncPoint to = number + 1 == plain.size()
                        ? SyncPoint.END
                        : index.from(plain.get(number + 1).getStart());
                if (!from.equals(to)) {
                    aligned.add(new IndexedSplit(
                            path,
                            stored.size(),
                            fingerprint,
                            from,
                            to,
                            plain.get(number).getLocations()));
                }
            }
        }
        return aligned;
    }

    private static BoundaryIndex indexOf(StoredFile stored, IndexFile kept, RecordScanner.Opener<?> opener)
            throws IOException {
        if (stored.isSealed()) {
            return BoundaryIndex.unsplittable();
        }
        try (RecordFile file = RecordFile.open(stored, null)) {
            if (file.isCompressed()) {
                return BoundaryIndex.unsplittable();
            }
            RecordScanner<?> scanner =
                    file.scanner(opener, SyncPoint.START).orElseThrow(() -> new IOException("it was emptied just now"));
            Optional<BoundaryIndex> earlier = kept.read();
            if (earlier.isPresent()) {
                return earlier.get();
            }
            BoundaryIndex index = BoundaryIndex.build(scanner, stored.size());
            file.requireReadable();
            kept.write(index);
            return index;
        }
    }
}
