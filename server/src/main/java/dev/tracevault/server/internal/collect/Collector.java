package dev.tracevault.server.internal.collect;

import dev.tracevault.model.internal.TracevaultException;
import dev.tracevault.server.internal.health.Tallies;
import dev.tracevault.server.internal.health.Trouble;
import dev.tracevault.server.internal.receive.FileFollower;
import dev.tracevault.server.internal.receive.FolderWatcher;
import dev.tracevault.server.internal.receive.Intake;
import dev.tracevault.server.internal.receive.InterfaceTap;
import dev.tracevault.server.internal.receive.Receiver;
import dev.tracevault.server.internal.receive.SyslogServer;
import dev.tracevault.server.internal.receive.UdpReceiver;
import dev.tracevault.server.internal.spool.Inbox;
import dev.tracevault.server.internal.spool.Received;
import dev.tracevault.server.internal.spool.Segment;
import dev.tracevault.server.internal.spool.Spool;
import dev.tracevault.vault.internal.Vault;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Receives into the spool, syncs it, and commits it on the clock, until it is closed. */
public final class Collector implements AutoCloseable {
    private static final Duration SYNC_INTERVAL = Duration.ofMillis(250);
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
    private final Deque<Closeable> receivers = new ArrayDeque<>();
    private final Thread spooling = new Thread(this::spoolUntilStopped, "spool");
    private final Thread committing = new Thread(this::commitUntilDrained, "commit");
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final Trouble spoolTrouble;
    private final Trouble commitTrouble;
    private volatile long lastSegment = Long.MAX_VALUE;
    private volatile long lastCommitMillis;

    public Collector(Vault vault, CollectorSettings settings, List<Chore> chores, Consumer<String> log)
            throws IOException {
        chores.forEach(chore -> this.chores.put(chore, new Trouble(chore.name(), log)));
        this.vault = vault;
        this.settings = settings;
        this.log = log;
        this.spoolTrouble = new Trouble("Writing the spool", log);
        this.commitTrouble = new Trouble("Committing", log);
        this.spool = new Spool(settings.spool(), vault.keys(), warning -> log.accept("Warning: " + warning));
    }

    /** Returns what it listens to, once everything is ready. */
    public List<String> start() throws IOException, InterruptedException {
        Intake intake = new Intake(inbox, tallies, settings::allows, log);
        Map<String, Received> positions = followedPositions();
        spool.drain(inbox);
        spooling.start();
        committing.start();
        List<Receiver> started = new ArrayList<>();
        Consumer<Receiver> add = receiver -> {
            receivers.push(receiver);
            started.add(receiver);
        };
        for (InetSocketAddress address : settings.flows()) {
            add.accept(new UdpReceiver(address, LiveFlows.INPUT, Received.Kind.EXPORT, intake));
        }
        for (InetSocketAddress address : settings.syslog()) {
            SyslogServer tcp = new SyslogServer(address, settings.syslogTls(), intake);
            add.accept(tcp);
            if (settings.syslogTls() == null) {
                add.accept(new UdpReceiver(tcp.address(), LiveLogins.INPUT, Received.Kind.SYSLOG, intake));
            }
        }
        for (String name : settings.interfaces()) {
            add.accept(new InterfaceTap(name, settings.filter(), intake));
        }
        for (Path file : settings.followed()) {
            add.accept(new FileFollower(file, positions.get(file.toString()), intake));
        }
        for (Path folder : settings.watched()) {
            add.accept(new FolderWatcher(folder, spool.folder(), vault, settings.ingest(), log));
        }
        return started.stream().map(Receiver::description).toList();
    }

    /** In Prometheus's text format. */
    public String metrics() {
        return Metrics.text(
                tallies.totals(),
                spool.waiting().size(),
                lastCommitMillis,
                spoolTrouble.isOn() || commitTrouble.isOn());
    }

    /** Stops receiving, and commits what it holds. If that fails, it stays in the spool for the next start. */
    @Override
    public void close() throws IOException {
        try (spool) {
            while (!receivers.isEmpty()) {
                receivers.pop().close();
            }
            stopping.countDown();
            spooling.join();
            committing.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (spoolTrouble.isOn()) {
            throw new TracevaultException(
                    "the last of what was received could not be written to " + spool.folder() + ", and is lost");
        }
        if (!spool.waiting().isEmpty()) {
            throw new TracevaultException(
                    "not everything was committed; it waits in " + spool.folder() + " for the next start");
        }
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

    private void spoolUntilStopped() {
        long rollMillis = settings.roll().toMillis();
        long roll = System.currentTimeMillis() / rollMillis;
        try {
            while (!stopping.await(
                    Math.min(SYNC_INTERVAL.toMillis(), rollMillis - System.currentTimeMillis() % rollMillis),
                    TimeUnit.MILLISECONDS)) {
                long now = System.currentTimeMillis() / rollMillis;
                boolean rolls = now != roll;
                roll = now;
                spoolTrouble.attempt(() -> {
                    try {
                        spool.drain(inbox);
                    } finally {
                        if (rolls) {
                            spool.endSegment();
                        }
                    }
                });
            }
            spoolTrouble.attempt(() -> spool.drain(inbox));
            lastSegment =
                    spool.waiting().stream().mapToLong(Segment::number).max().orElse(0);
            spool.endSegment();
        } catch (IOException | InterruptedException e) {
            log.accept("Warning: the spool was not closed: " + e.getMessage());
        }
    }

    private void commitUntilDrained() {
        try (Committer committer = new Committer(vault, spool, settings, tallies)) {
            Segment failed = null;
            while (spooling.isAlive() || !spool.waiting().isEmpty()) {
                Optional<Segment> oldest = spool.waiting().stream().findFirst();
                if (oldest.isEmpty()) {
                    Thread.sleep(SYNC_INTERVAL.toMillis() / 5);
                    continue;
                }
                boolean wasStopping = !spooling.isAlive();
                if (commitTrouble.attempt(() -> commit(committer, oldest.get()))) {
                    doChores(chore -> true);
                } else if (wasStopping) {
                    return;
                } else {
                    if (!oldest.get().equals(failed)) {
                        failed = oldest.get();
                        doChores(Chore::freesSpace);
                    }
                    spooling.join(RETRY_INTERVAL.toMillis());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void commit(Committer committer, Segment segment) throws IOException, InterruptedException {
        long records = committer.commit(segment, () -> segment.number() >= lastSegment);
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
