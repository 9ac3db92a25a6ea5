package dev.tracevault.cluster.internal.trial;

import dev.tracevault.cluster.spi.ClusterOptions.Role;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Starts a layout's daemons and waits until they are ready. If that fails, it kills the daemons that it started. */
final class Startup {
    private static final Duration LIMIT = Duration.ofMinutes(5);

    private final ClusterLayout layout;
    private final MasterClient master;
    private final Map<Daemon, Process> started = new LinkedHashMap<>();

    Startup(ClusterLayout layout, MasterClient master) {
        this.layout = layout;
        this.master = master;
    }

    void run(List<Daemon> daemons, Path settings) throws IOException, InterruptedException {
        boolean ready = false;
        try {
            for (Daemon daemon : daemons) {
                started.put(daemon, daemon.start(settings, layout.address()));
            }
            await("HDFS", () -> MasterClient.countAt(layout.address(), master.dataNodes()) >= layout.dataNodes());
            await("YARN", () -> MasterClient.countAt(layout.address(), master.nodeManagers()) >= layout.nodeManagers());
            if (layout.role() == Role.SINGLE) {
                await("HDFS, which is in safe mode,", master::makeHomeFolder);
            } else if (layout.role() == Role.MASTER) {
                // Ignore a failure: a restarted master accepts no writes until its workers are back, but it already has
                // the folder.
                master.makeHomeFolder();
            }
            ready = true;
        } finally {
            if (!ready) {
                started.values().forEach(Process::destroyForcibly);
                started.keySet().forEach(Daemon::deletePidFile);
            }
        }
    }

    private void await(String what, BooleanSupplier isReady) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(LIMIT);
        do {
            Thread.sleep(500);
            for (Map.Entry<Daemon, Process> daemon : started.entrySet()) {
                if (!daemon.getValue().isAlive()) {
                    throw daemon.getKey().failure();
                }
            }
            if (Instant.now().isAfter(deadline)) {
                throw new TracevaultException(what + " was not ready after " + LIMIT.toMinutes()
                        + " minutes; 'cluster status' names the logs");
            }
        } while (!isReady.getAsBoolean());
    }
}
