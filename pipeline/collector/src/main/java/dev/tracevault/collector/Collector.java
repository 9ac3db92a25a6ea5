package dev.tracevault.collector;

import dev.tracevault.collector.health.FailureLog;
import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.collector.jobs.ScheduledJob;
import dev.tracevault.collector.receive.FileFollower;
import dev.tracevault.collector.receive.FolderWatcher;
import dev.tracevault.collector.receive.Intake;
import dev.tracevault.collector.receive.InterfaceTap;
import dev.tracevault.collector.receive.Receiver;
import dev.tracevault.collector.receive.SyslogServer;
import dev.tracevault.collector.receive.UdpReceiver;
import dev.tracevault.collector.spool.DropNotes;
import dev.tracevault.collector.spool.Inbox;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.FlowDatagram;
import dev.tracevault.collector.spool.SpoolRecord.FollowRecord;
import dev.tracevault.collector.spool.SpoolRecord.SyslogMessage;
import dev.tracevault.collector.spool.SpoolSegment;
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

/**
 * Receives data into the spool, and commits it to the vault at fixed intervals, until it is closed. What arrives in one
 * interval is a <i>roll</i>.
 */
public final class Collector implements AutoCloseable {
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(2);

    /** How much may wait in memory while the spool cannot be written. */
    private static final long INBOX_BYTES =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 6);

    private final Vault vault;
    private final CollectorSettings settings;
    private final Map<ScheduledJob, FailureLog> jobs = new LinkedHashMap<>();
    private final Consumer<String> log;
    private final SenderCounters counters = new SenderCounters();
    private final Inbox inbox = new Inbox(INBOX_BYTES);
    private final Spool spool;
    private final DropNotes dropNotes;
    private final List<Receiver> receivers = new ArrayList<>();
    private final Spooler spooler;
    private final Thread committing = new Thread(this::commitUntilDrained, "commit");
    private final FailureLog commitFailures;
    private volatile boolean areDropsCommitted;
    private volatile long lastCommitMillis;

    public Collector(Vault vault, CollectorSettings settings, List<ScheduledJob> jobs, Consumer<String> log)
            throws IOException {
        jobs.forEach(job -> this.jobs.put(job, new FailureLog(job.name(), log)));
        this.vault = vault;
        this.settings = settings;
        this.log = log;
        this.commitFailures = new FailureLog("Committing", log);
        this.spool = new Spool(settings.spool(), vault.keys(), warning -> log.accept("Warning: " + warning));
        this.dropNotes = new DropNotes(spool);
        this.spooler = new Spooler(
                inbox,
                spool,
                settings.roll(),
                counters,
                () -> committing.isAlive() && !commitFailures.isFailing(),
                log);
    }

    /** Returns a description of each input, once all are ready. */
    public List<String> start() throws IOException, InterruptedException {
        Intake intake = new Intake(inbox, counters, settings::allows, log);
        Map<String, FollowRecord> positions = followedPositions();
        SslContext tls =
                settings.syslogTls() == null ? null : settings.syslogTls().forSyslog(settings.syslogClientCa());
        dropNotes.forEach((input, count) -> counters.add(input, null, SenderCounters.Count.QUEUE_DROPS, count));
        spool.beginSegment();
        spooler.start();
        committing.start();
        for (InetSocketAddress address : settings.flows()) {
            receivers.add(new UdpReceiver(address, FlowDatagram.INPUT, FlowDatagram::now, intake));
        }
        for (InetSocketAddress address : settings.syslog()) {
            SyslogServer tcp = new SyslogServer(address, tls, intake);
            receivers.add(tcp);
            if (tls == null) {
                receivers.add(new UdpReceiver(tcp.address(), SyslogMessage.INPUT, SyslogMessage::now, intake));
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

    /** Returns the counters in Prometheus's text format. */
    public String metrics() {
        return Metrics.text(
                counters.totals(),
                counters.clockOffsets(),
                spool.waiting().size(),
                lastCommitMillis,
                spooler.isDelayed() || commitFailures.isFailing());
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

    /** The receivers are closed all at once, so that their waits do not add up. */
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
    private Map<String, FollowRecord> followedPositions() throws IOException, InterruptedException {
        Map<String, FollowRecord> positions = new HashMap<>();
        Consumer<SpoolRecord> note = record -> {
            if (record instanceof FollowRecord position) {
                positions.put(position.key(), position);
            }
        };
        if (!settings.followed().isEmpty()) {
            spool.readState(note);
            for (SpoolSegment segment : spool.waiting()) {
                spool.read(segment, note);
            }
        }
        return positions;
    }

    private void commitUntilDrained() {
        try (Committer committer = new Committer(vault, spool, settings, counters)) {
            SpoolSegment failed = null;
            while (spooler.isRunning() || !spool.waiting().isEmpty()) {
                Optional<SpoolSegment> oldest = spool.waiting().stream().findFirst();
                if (oldest.isEmpty()) {
                    Thread.sleep(Spooler.SYNC_INTERVAL.toMillis() / 5);
                    continue;
                }
                boolean wasStopping = !spooler.isRunning();
                if (commitFailures.attempt(() -> commit(committer, oldest.get()))) {
                    // A job's commit would make a long correction start again. The jobs catch up after it.
                    runJobs(job -> !vault.isBeingCorrected());
                } else if (wasStopping) {
                    return;
                } else {
                    if (!oldest.get().equals(failed)) {
                        failed = oldest.get();
                        runJobs(ScheduledJob::freesSpace);
                    }
                    spooler.awaitEnd(RETRY_INTERVAL);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void commit(Committer committer, SpoolSegment segment) throws IOException, InterruptedException {
        AtomicBoolean wroteCounts = new AtomicBoolean();
        AtomicBoolean wroteDrops = new AtomicBoolean();
        long records = committer.commit(segment, () -> {
            // This is called just before the counts are written, and never for a segment that was committed already.
            wroteCounts.set(true);
            wroteDrops.set(spooler.hasCountedDrops());
            return spooler.isLast(segment);
        });
        if (wroteCounts.get()) {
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

    private void runJobs(Predicate<ScheduledJob> wanted) throws InterruptedException {
        for (Map.Entry<ScheduledJob, FailureLog> job : jobs.entrySet()) {
            if (wanted.test(job.getKey())) {
                job.getValue().attempt(() -> job.getKey().work().accept(vault));
            }
        }
    }
}
