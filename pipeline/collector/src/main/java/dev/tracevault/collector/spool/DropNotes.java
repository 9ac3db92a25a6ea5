package dev.tracevault.collector.spool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.ObjLongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Counts of dropped records that are not in the vault yet. Each count is kept in the name of an empty file, which can
 * be made even on a full disk.
 */
public final class DropNotes {
    private static final Pattern NAME = Pattern.compile("((?:[0-9a-f]{2})+)-(\\d{1,18})-[0-9a-f-]+\\.dropped");

    private final Spool spool;
    private final List<Matcher> found;

    /** Finds the counts that earlier runs left. */
    public DropNotes(Spool spool) throws IOException {
        this.spool = spool;
        this.found = spool.names(NAME);
    }

    /** Gives the input and the count of each that was found. */
    public void forEach(ObjLongConsumer<String> action) {
        for (Matcher name : found) {
            action.accept(new String(HexFormat.of().parseHex(name.group(1)), UTF_8), Long.parseLong(name.group(2)));
        }
    }

    public void removeFound() throws IOException {
        for (Matcher name : found) {
            Files.deleteIfExists(spool.folder().resolve(name.group()));
        }
    }

    public void add(String input, long count) throws IOException {
        Path folder = spool.folder();
        Files.createFile(folder.resolve(
                HexFormat.of().formatHex(input.getBytes(UTF_8)) + "-" + count + "-" + UUID.randomUUID() + ".dropped"));
        DurableFiles.syncFolder(folder);
    }
}
