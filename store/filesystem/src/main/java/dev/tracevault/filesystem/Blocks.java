package dev.tracevault.filesystem;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.CommonPathCapabilities;

/** Block sizes, block locations and joining of files, on file systems such as HDFS that store files in blocks. */
public final class Blocks {
    /** The block size that is assumed on other file systems. */
    private static final long USUAL_BYTES = 128 << 20;

    private Blocks() {}

    public static long sizeIn(Path file) throws IOException {
        return file instanceof HadoopPath remote && canJoin(remote)
                ? remote.volume().client().getFileStatus(remote.forHadoop()).getBlockSize()
                : USUAL_BYTES;
    }

    /** Returns a function from an offset in the file to the machines that hold that block. */
    public static LongFunction<List<String>> hostsOf(Path file) throws IOException {
        TreeMap<Long, List<String>> byOffset = new TreeMap<>(Map.of(0L, List.of()));
        if (file instanceof HadoopPath remote && canJoin(remote)) {
            for (BlockLocation block :
                    remote.volume().client().getFileBlockLocations(remote.forHadoop(), 0, Long.MAX_VALUE)) {
                byOffset.put(block.getOffset(), List.of(block.getHosts()));
            }
        }
        return offset -> requireNonNull(byOffset.floorEntry(offset)).getValue();
    }

    /** Whether {@link #join} works in this folder. */
    public static boolean canJoin(Path folder) throws IOException {
        return folder instanceof HadoopPath remote
                && remote.volume().client().hasPathCapability(remote.forHadoop(), CommonPathCapabilities.FS_CONCAT);
    }

    /** Moves the blocks of the later files to the end of the first, which is in the same folder. No data is copied. */
    public static void join(List<Path> files) throws IOException {
        if (files.size() > 1) {
            HadoopPath first = (HadoopPath) files.get(0);
            first.volume()
                    .client()
                    .concat(
                            first.forHadoop(),
                            files.stream()
                                    .skip(1)
                                    .map(file -> ((HadoopPath) file).forHadoop())
                                    .toArray(org.apache.hadoop.fs.Path[]::new));
        }
    }
}
