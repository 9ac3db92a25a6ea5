package dev.tracevault.collector;

import dev.tracevault.collector.health.Tallies;
import dev.tracevault.collector.health.Trouble;
import dev.tracevault.collector.receive.FileFollower;
import dev.tracevault.collector.receive.FolderWatcher;
import dev.tracevault.collector.receive.Intake;
import dev.tracevault.collector.receive.InterfaceTap;
import dev.tracevault.collector.receive.Receiver;
import dev.tracevault.collector.receive.SyslogServer;
import dev.tracevault.collector.receive.UdpReceiver;
import dev.tracevault.collector.spool.DropNotes;
import dev.tracevault.collector.spool.Inbox;
import dev.tracevault.collector.spool.Received;
import dev.tracevault.collector.spool.Segment;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.Vault;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Receives into the spool, syncs it, and commits it on the clock, until it is closed. */
public final class Collector implements AutoCloseable {
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(2);

    /** How much may wait in memory while the spool cannot be written. */
    private static final long INBOX_BYTES =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 6);

    private final Vault vault;
    private final CollectorSettings settings;
    private final Map<Chore, Trouble> chores = new LinkedHashMap<>();
    private final Consumer<String> log;
    private final Tallies tallies = new Tallies();
    private final Inbox inbox = new Inbox(INBOX_BYTES);
    private final Spool spool;
    private final DropNotes dropNotes;
    private final List<Receiver> receivers = new ArrayList<>();
    private final Spooler spooler;
    private final Thread committing = new Thread(this::commitUntilDrained, "commit");
    private final Trouble commitTrouble;
    private volatile boolean areDropsCommitted;
    private volatile long lastCommitMillis;

    public Collector(Vault vault, CollectorSettings settings, List<Chore> chores, Consumer<String> log)
            throws IOException {
        chores.forEach(chore -> this.chores.put(chore, new Trouble(chore.name(), log)));
        this.vault = vault;
        this.settings = settings;
        this.log = log;
        this.commitTrouble = new Trouble("Committing", log);
        this.spool = new Spool(settings.spool(), vault.keys(), warning -> log.accept("Warning: " + warning));
        this.dropNotes = new DropNotes(spool);
        this.spooler = new Spooler(
                inbox, spool, settings.roll(), tallies, () -> committing.isAlive() && !commitTrouble.isOn(), log);
    }

    /** Returns what it listens to, once everything is ready. */
    public List<String> start() throws IOException, InterruptedException {
        Intake intake = new Intake(inbox, tallies, settings::allows, log);
        Map<String, Received> positions = followedPositions();
        SslContext tls =
                settings.syslogTls() == null ? null : settings.syslogTls().forSyslog(settings.syslogClientCa());
        dropNotes.forEach((input, count) -> tallies.add(input, null, Tallies.Count.QUEUE_DROPS, count));
        spool.beginSegment();
        spooler.start();
        committing.start();
        for (InetSocketAddress address : settings.flows()) {
            receivers.add(new UdpReceiver(address, LiveFlows.INPUT, Received.Kind.EXPORT, intake));
        }
        for (InetSocketAddress address : settings.syslog()) {
            SyslogServer tcp = new SyslogServer(address, tls, intake);
            receivers.add(tcp);
            if (tls == null) {
                receivers.add(new UdpReceiver(tcp.address(), LiveLogins.INPUT, Received.Kind.SYSLOG, intake));
            }
        }
        for (String name : settings.interfaces()) {
            receivers.add(new InterfaceTap(name, settings.filter(), intake));
        }
        for (Path file : settings.followed()) {
            receivers.add(new FileFollower(file, positions, intake));
        }
        for (Path folder : settings.watched()) {
            receivers.add(new FolderWatcher(folder, spool.folder(), vault, settings.ingest(), log));
        }
        return receivers.stream().map(Receiver::description).toList();
    }

    /** In Prometheus's text format. */
    public String metrics() {
        return Metrics.text(
                tallies.totals(),
                tallies.clockOffsets(),
                spool.waiting().size(),
                lastCommitMillis,
                spooler.isDelayed() || commitTrouble.isOn());
    }

    /** Takes what has arrived, and commits it. If that fails, it stays in the spool for the next start. */
    @Override
    public void close() throws IOException {
        try (spool) {
            spooler.beginStopping();
            closeReceivers();
            spooler.finish();
            committing.join();
            reportDrops();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (!spooler.isSynced() && !spool.waiting().isEmpty()) {
            throw new TracevaultException("the last of what was received could not be synced to " + spool.folder()
                    + ", and may be lost; check the disk");
        }
        if (!spool.waiting().isEmpty()) {
            throw new TracevaultException(
                    "not everything was committed; it waits in " + spool.folder() + " for the next start");
        }
    }

    /** All at once, so that their waits do not add up. */
    private void closeReceivers() throws InterruptedException {
        List<Thread> closing = receivers.stream()
                .map(receiver -> new Thread(() -> close(receiver), "drain"))
                .toList();
        closing.forEach(Thread::start);
        for (Thread thread : closing) {
            thread.join();
        }
    }

    private void close(Receiver receiver) {
        try {
            receiver.close();
        } catch (IOException e) {
            log.accept("Warning: " + receiver.description() + " did not stop cleanly: " + e.getMessage());
        }
    }

    private void reportDrops() {
        Map<String, Long> byInput = new HashMap<>();
        spooler.dropped().forEach((sender, count) -> byInput.merge(sender.input(), count, Long::sum));
        if (byInput.isEmpty()) {
            return;
        }
        try {
            for (Map.Entry<String, Long> drops : byInput.entrySet()) {
                if (!areDropsCommitted) {
                    dropNotes.add(drops.getKey(), drops.getValue());
                }
            }
        } catch (IOException e) {
            log.accept("Warning: the count of what was lost cannot be stored: " + e.getMessage());
        }
        throw new TracevaultException(String.format(
                Locale.ROOT,
                "%,d of the records received could not be written to %s, and are lost; make room on its disk, and the"
                        + " next start commits whatever waits there",
                byInput.values().stream().mapToLong(Long::longValue).sum(),
                spool.folder()));
    }

    /** How far each followed file has been spooled. */
    private Map<String, Received> followedPositions() throws IOException, InterruptedException {
        Map<String, Received> positions = new HashMap<>();
        Consumer<Received> note = record -> {
            if (record.kind() == Received.Kind.LINES) {
                positions.put(record.name(), record);
            }
        };
        if (!settings.followed().isEmpty()) {
            spool.readState(note);
            for (Segment segment : spool.waiting()) {
                spool.read(segment, note);
            }
        }
        return positions;
    }

    private void commitUntilDrained() {
        try (Committer committer = new Committer(vault, spool, settings, tallies)) {
            Segment failed = null;
            while (spooler.isRunning() || !spool.waiting().isEmpty()) {
                Optional<Segment> oldest = spool.waiting().stream().findFirst();
                if (oldest.isEmpty()) {
                    Thread.sleep(Spooler.SYNC_INTERVAL.toMillis() / 5);
                    continue;
                }
                boolean wasStopping = !spooler.isRunning();
                if (commitTrouble.attempt(() -> commit(committer, oldest.get()))) {
                    doChores(chore -> true);
                } else if (wasStopping) {
                    return;
                } else {
                    if (!oldest.get().equals(failed)) {
                        failed = oldest.get();
                        doChores(Chore::freesSpace);
                    }
                    spooler.awaitEnd(RETRY_INTERVAL);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void commit(Committer committer, Segment segment) throws IOException, InterruptedException {
        AtomicBoolean wroteTallies = new AtomicBoolean();
        AtomicBoolean wroteDrops = new AtomicBoolean();
        long records = committer.commit(segment, () -> {
            // Asked just before the tallies are written, and never for a segment that was committed already.
            wroteTallies.set(true);
            wroteDrops.set(spooler.hasCountedDrops());
            return spooler.isLast(segment);
        });
        if (wroteTallies.get()) {
            areDropsCommitted = wroteDrops.get();
            dropNotes.removeFound();
        }
        lastCommitMillis = System.currentTimeMillis();
        if (records > 0) {
            log.accept(String.format(
                    Locale.ROOT,
                    "Committed %,d records received from %s.",
                    records,
                    Instant.ofEpochSecond(segment.startMicros() / 1_000_000)));
        }
    }

    private void doChores(Predicate<Chore> wanted) throws InterruptedException {
        for (Map.Entry<Chore, Trouble> chore : chores.entrySet()) {
            if (wanted.test(chore.getKey())) {
                chore.getValue().attempt(() -> chore.getKey().work().accept(vault));
            }
        }
    }
}
