package dev.tracevault.collector.receive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.collector.health.FailureLog;
import dev.tracevault.ingest.Ingest;
import dev.tracevault.ingest.Progress;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.io.DurableFiles;
import dev.tracevault.model.Digests;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Ingests the files that appear in a folder, once they are complete: quiet for a while, and open in no visible process. */
public final class FolderWatcher implements Receiver {
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Pattern UNFINISHED = Pattern.compile("^\\.|\\.(tmp|part|partial)$|\\.current\\.\\d+$");

    private final Path folder;
    private final Path doneFile;
    private final Vault vault;
    private final IngestOptions options;
    private final Consumer<String> log;
    private final Poller poller;

    /** Digests of the files' states, so that a restart neither reads them again nor brings back what has expired. */
    private final Set<String> done = new HashSet<>();

    private Set<String> seenLastTime = Set.of();
    private boolean hasNewFiles;

    public FolderWatcher(Path folder, Path spool, Vault vault, IngestOptions options, Consumer<String> log) {
        if (!Files.isDirectory(folder)) {
            throw new TracevaultException("cannot watch " + folder + ": there is no such folder");
        }
        this.folder = folder;
        this.doneFile =
                spool.resolve("watched-" + Digests.sha256Hex(folder.toString().getBytes(UTF_8)));
        this.vault = vault;
        this.options = options;
        this.log = log;
        DurableFiles.readIfPresent(doneFile)
                .ifPresent(lines -> new String(lines, UTF_8).lines().forEach(done::add));
        this.poller = new Poller(INTERVAL, new FailureLog("Watching " + folder, log), this::poll, () -> hasNewFiles);
    }

    @Override
    public String description() {
        return "files in " + folder;
    }

    @Override
    public void close() {
        if (!poller.finish()) {
            log.accept("Warning: files in " + folder + " are still being read; the next start takes them");
        }
    }

    private void poll() throws IOException {
        Map<String, Path> present = list();
        Map<String, Path> ready = new HashMap<>(present);
        ready.keySet().removeIf(state -> done.contains(state) || !seenLastTime.contains(state));
        hasNewFiles =
                present.keySet().stream().anyMatch(state -> !done.contains(state) && !seenLastTime.contains(state));
        seenLastTime = present.keySet();
        if (!ready.isEmpty()) {
            ready.values().removeAll(openFiles());
        }
        if (ready.isEmpty()) {
            return;
        }
        IngestSummary summary = new Ingest(() -> vault, options, Progress.NONE)
                .run(ready.values().stream().sorted().map(Path::toString).toList(), InputStream.nullInputStream());
        for (InputReport input : summary.inputs()) {
            input.problems().forEach(problem -> log.accept("Warning: " + input.name() + ": " + problem));
            if (input.storesNothing()) {
                log.accept("Nothing was stored from " + input.name() + ".");
            } else if (input.records() > 0) {
                log.accept(String.format(Locale.ROOT, "Committed %,d records of %s.", input.records(), input.name()));
            }
        }
        // A file that was renamed just before the ingest opened its name has not been read.
        ready.entrySet().retainAll(list().entrySet());
        done.addAll(ready.keySet());
        done.retainAll(present.keySet());
        DurableFiles.replace(
                doneFile, Path.of(doneFile + ".tmp"), String.join("\n", done).getBytes(UTF_8));
    }

    private Map<String, Path> list() throws IOException {
        Map<String, Path> byState = new HashMap<>();
        try (Stream<Path> files = Files.list(folder.toRealPath())) {
            for (Path file : files.filter(name ->
                            !UNFINISHED.matcher(name.getFileName().toString()).find())
                    .toList()) {
                try {
                    BasicFileAttributes state = Files.readAttributes(file, BasicFileAttributes.class);
                    if (state.isRegularFile() && state.size() > 0) {
                        byState.put(
                                Digests.sha256Hex((state.fileKey() + " " + state.size() + " " + state.lastModifiedTime()
                                                + " " + Files.isReadable(file))
                                        .getBytes(UTF_8)),
                                file);
                    }
                } catch (NoSuchFileException rotated) {
                    // It is found under its new name next time.
                }
            }
        }
        return byState;
    }

    /**
     * Returns the files that are open for writing. Only Linux tells, and only for this user's processes. Reading a file
     * too early is safe, as the rest is added when it has grown.
     */
    private static Set<Path> openFiles() {
        Set<Path> open = new HashSet<>();
        ProcessHandle.allProcesses().forEach(process -> {
            try (Stream<Path> descriptors = Files.list(Path.of("/proc", Long.toString(process.pid()), "fd"))) {
                for (Path descriptor : descriptors.toList()) {
                    if (Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                            .contains(PosixFilePermission.OWNER_WRITE)) {
                        open.add(Files.readSymbolicLink(descriptor));
                    }
                }
            } catch (IOException | UncheckedIOException goneOrNotOurs) {
                // The process's files then count as closed.
            }
        });
        return open;
    }
}
