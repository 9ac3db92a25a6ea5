package dev.tracevault.seal.internal.files;

import dev.tracevault.seal.internal.Destination;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.LongConsumer;

/** Sealing or unsealing. Each method returns how many bytes of the original it converted. */
public interface Conversion {
    /** What is added to the name of each file in a sealed folder. */
    String SUFFIX = ".sealed";

    boolean isUnsealing();

    long convert(Path file, Destination destination, int threads, LongConsumer progress) throws IOException;

    long convert(InputStream stream, Destination destination, int threads, LongConsumer progress) throws IOException;
}
