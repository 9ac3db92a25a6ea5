package dev.tracevault.ingest.evidence;

import dev.tracevault.capture.extract.CaptureIndex;
import dev.tracevault.capture.extract.PacketFilters;
import dev.tracevault.capture.extract.Selection;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.ingest.input.ContentStream;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.model.Column;
import dev.tracevault.model.Content;
import dev.tracevault.model.Digests;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Evidence;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.PartCache;
import dev.tracevault.seal.internal.SealedFile;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.view.MissingRows;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gets packets and originals back out of a vault's evidence. */
public final class Extractor {
    /**
     * How long a datagram's fragments wait for one another, and therefore how far a packet may be from the fragment
     * that has its header.
     */
    private static final long FRAGMENT_MICROS = 30_000_000;

    /**
     * The packets that were asked for.
     *
     * @param gaps the reasons why some packets may be missing
     */
    public record Found(Selection packets, List<String> gaps) {
        /** Returns the number of packets. */
        public long writeTo(OutputStream out, boolean pcapng) throws IOException {
            return packets.writeTo(out, pcapng);
        }
    }

    private record ConnectionRow(long firstMicros, long lastMicros, long packets) {}

    private final Vault vault;
    private final Snapshot snapshot;
    private final List<KeptSource> sources;

    public Extractor(Vault vault) {
        this.vault = vault;
        this.snapshot = vault.snapshot();
        this.sources = KeptSource.readAll(vault, snapshot);
    }

    /** Writes a source's original file, and returns its size. */
    public long writeOriginal(long sourceId, OutputStream out) throws IOException {
        KeptSource source = sources.stream()
                .filter(candidate -> candidate.id() == sourceId)
                .findFirst()
                .orElseThrow(() -> new TracevaultException("the vault has no source " + sourceId
                        + "; list them with: SELECT source_id, name FROM sources"));
        MessageDigest digest = Digests.sha256();
        try (SealedFile sealed = open(source)) {
            String expected = textOf(source, Evidence.SHA256);
            sealed.unseal(
                    0,
                    sealed.size(),
                    Destination.of(new DigestOutputStream(out, digest)),
                    Runtime.getRuntime().availableProcessors(),
                    bytes -> {});
            if (!HexFormat.of().formatHex(digest.digest()).equals(expected)) {
                throw new TracevaultException(source.file() + " does not match the SHA-256 taken at ingest");
            }
            return sealed.size();
        }
    }

    /** Returns the connections, of those given, that began in a source whose evidence was kept. */
    public List<Long> kept(List<Long> connectionIds) {
        List<KeptSource> kept =
                sources.stream().filter(source -> source.file() != null).toList();
        return connectionIds.stream()
                .filter(id -> kept.stream().anyMatch(source -> source.holdsStartOf(id)))
                .toList();
    }

    /** Finds the packets of a connection that are in a scope. */
    public Found connection(long id, Scope scope) throws IOException {
        KeptSource first = sources.stream()
                .filter(source -> source.holdsStartOf(id))
                .findFirst()
                .orElseThrow(() -> noConnection(id));
        if (first.file() == null) {
            throw new TracevaultException(first.lacksEvidence());
        }
        ConnectionRow row = findConnection(id, first);
        Found found = connection(id, row, scope, first, source -> source.mayContinue(first));
        // A capture that overlaps may be of another interface, so it is read only if packets are missing without it.
        return found.gaps().isEmpty() || sources.stream().noneMatch(source -> source.maySharePacketsWith(first))
                ? found
                : connection(
                        id,
                        row,
                        scope,
                        first,
                        source -> source.mayContinue(first) || source.maySharePacketsWith(first));
    }

    private Found connection(long id, ConnectionRow row, Scope scope, KeptSource first, Predicate<KeptSource> others)
            throws IOException {
        List<Selection.Run> runs = runs(first, id - first.id(), row.firstMicros(), row.lastMicros());
        List<String> gaps = new ArrayList<>();
        addRuns(sources.stream().filter(others), row.firstMicros(), row.lastMicros(), runs, gaps);
        AtomicLong kept = new AtomicLong();
        Predicate<Packet> ofConnection =
                PacketFilters.connection(id, row.packets()).and(packet -> kept.incrementAndGet() > 0);
        Selection packets = select(
                runs,
                ofConnection
                        .and(packet -> PacketScope.includes(scope, first))
                        .and(PacketScope.test(vault, snapshot, scope)));
        if (kept.get() == row.packets()) {
            return new Found(packets, new MissingRows(snapshot).notes());
        }
        gaps.add(0, "the connection had " + row.packets() + " packets");
        return new Found(packets, gaps);
    }

    public Found packets(Scope scope) throws IOException {
        Bounds range = scope.range().micros().within(new Bounds(0, RowWriter.MAX_MICROS));
        List<Selection.Run> runs = new ArrayList<>();
        List<String> gaps = new ArrayList<>();
        addRuns(
                sources.stream().filter(source -> PacketScope.includes(scope, source)),
                range.first(),
                range.last(),
                runs,
                gaps);
        if (runs.isEmpty() && !gaps.isEmpty()) {
            throw new TracevaultException(gaps.get(0));
        }
        gaps.addAll(new MissingRows(snapshot)
                .add(Sources.TABLE, range)
                .add(Evidence.TABLE, range)
                .addEvidence(range)
                .notes());
        return new Found(select(runs, PacketScope.test(vault, snapshot, scope)), gaps);
    }

    private void addRuns(
            Stream<KeptSource> candidates,
            long fromMicros,
            long toMicros,
            List<Selection.Run> runs,
            List<String> gaps) {
        candidates.filter(source -> source.overlaps(fromMicros, toMicros)).forEach(source -> {
            if (source.file() == null) {
                gaps.add(source.lacksEvidence());
            } else {
                runs.addAll(runs(source, source.startOffset(), fromMicros, toMicros));
            }
        });
    }

    private List<Selection.Run> runs(KeptSource source, long startOffset, long fromMicros, long toMicros) {
        return CaptureIndex.parse(textOf(source, Evidence.STRETCHES))
                .runs(stretch -> stretch.endOffset() > startOffset
                        && stretch.mayHold(fromMicros - FRAGMENT_MICROS, toMicros + FRAGMENT_MICROS))
                .stream()
                .map(stretch -> new Selection.Run(source.id(), startOffset, stretch, offset -> openAt(source, offset)))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private Content openAt(KeptSource source, long offset) throws IOException {
        OpenContent content = FileInput.contentOf(new PartCache(open(source), 1), bytes -> {});
        try {
            if (content.size() == Content.UNKNOWN_SIZE) {
                new ContentStream(content).skipNBytes(offset);
            }
            return content;
        } catch (IOException | RuntimeException e) {
            content.close();
            throw e;
        }
    }

    private Selection select(List<Selection.Run> runs, Predicate<Packet> filter) throws IOException {
        Set<Long> ids = runs.stream().map(Selection.Run::sourceId).collect(Collectors.toSet());
        return new Selection(
                runs, sources.stream().anyMatch(source -> ids.contains(source.id()) && source.hadCopies()), filter);
    }

    private SealedFile open(KeptSource source) throws IOException {
        String file = source.file();
        if (file == null) {
            throw new TracevaultException(source.lacksEvidence());
        }
        return vault.openEvidence(snapshot, file);
    }

    private String textOf(KeptSource source, Column column) {
        List<String> found = new ArrayList<>();
        vault.forEachRow(filesOf(Evidence.TABLE, source), List.of(Table.SOURCE_ID, column), row -> {
            if (row.getLong(Table.SOURCE_ID) == source.id()) {
                found.add(row.getText(column));
            }
        });
        return found.get(0);
    }

    private ConnectionRow findConnection(long id, KeptSource source) {
        List<ConnectionRow> found = new ArrayList<>();
        vault.forEachRow(
                filesOf(Connections.TABLE, source),
                List.of(
                        Connections.CONNECTION_ID,
                        Table.TS,
                        Connections.END_TS,
                        Connections.CLIENT_PACKETS,
                        Connections.SERVER_PACKETS),
                row -> {
                    if (row.getLong(Connections.CONNECTION_ID) == id) {
                        found.add(new ConnectionRow(
                                row.getLong(Table.TS),
                                row.getLong(Connections.END_TS),
                                row.getLong(Connections.CLIENT_PACKETS) + row.getLong(Connections.SERVER_PACKETS)));
                    }
                });
        return found.stream().findFirst().orElseThrow(() -> noConnection(id));
    }

    private List<DataFile> filesOf(Table table, KeptSource source) {
        return snapshot.files(table).stream()
                .filter(file ->
                        file.maxEndMicros() >= source.firstMicros() && file.minTsMicros() <= source.lastMicros())
                .toList();
    }

    private static TracevaultException noConnection(long id) {
        return new TracevaultException(
                "the vault has no connection " + id + "; ids are in the column connection_id of connections");
    }
}
