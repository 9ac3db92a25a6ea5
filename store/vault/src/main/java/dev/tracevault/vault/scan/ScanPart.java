package dev.tracevault.vault.scan;

import java.io.Serializable;
import java.util.stream.Stream;

/** A part of a scan that one thread reads. It can be sent to another machine. */
public interface ScanPart extends Serializable {
    /** About how many stored rows it stands for. */
    long rows();

    /** Begins to read. {@code checkCancelled} throws once the query should stop, and is called while a batch takes long. */
    BatchReader open(Scan scan, Stripes stripes, Runnable checkCancelled);

    /** The keys that it needs beyond those of the scan's columns. */
    default Stream<String> summaryKeyNames() {
        return Stream.empty();
    }
}
