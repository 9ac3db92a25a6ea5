package dev.tracevault.federation.site;

import static java.util.Objects.requireNonNull;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.query.Limits;
import dev.tracevault.federation.query.Peer;
import dev.tracevault.federation.roster.Member;
import dev.tracevault.federation.roster.Roster;
import dev.tracevault.federation.roster.RosterGossip;
import dev.tracevault.federation.routing.Can;
import dev.tracevault.federation.routing.Routing;
import dev.tracevault.federation.tls.Identity;
import dev.tracevault.federation.tls.TlsNetwork;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.Vault;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A peer on real sockets. */
public final class RunningPeer implements AutoCloseable {
    private static final Duration LINGER = Duration.ofMillis(500);

    /**
     * How the peer takes part in the federation.
     *
     * @param identityFile the revocation list and the roster are kept beside this file, with .crl and .roster added to
     *     its name
     */
    public record Settings(
            Path identityFile,
            InetSocketAddress listen,
            @Nullable String advertised,
            List<String> landmarks,
            Duration failureTimeout,
            Duration refresh,
            Limits limits) {}

    private final TlsNetwork network;
    private final Peer peer;
    private final RosterGossip gossip;
    private final CompletableFuture<Boolean> joined = new CompletableFuture<>();

    private RunningPeer(TlsNetwork network, Peer peer, RosterGossip gossip) {
        this.network = network;
        this.peer = peer;
        this.gossip = gossip;
    }

    public static RunningPeer start(Vault vault, Sharing sharing, Settings settings, Consumer<String> log) {
        Identity identity = Identity.read(settings.identityFile());
        RosterFile rosterFile =
                new RosterFile(Path.of(settings.identityFile() + ".roster"), identity.authoritySerial());
        List<Member> saved = rosterFile.read();
        TlsNetwork network = new TlsNetwork(identity, settings.failureTimeout(), log);
        VaultSite site;
        try {
            site = new VaultSite(vault, sharing, network::pseudonymKey, log);
            network.keepRevocationsIn(Path.of(settings.identityFile() + ".crl"));
            network.listen(settings.listen(), settings.advertised());
        } catch (RuntimeException e) {
            network.close();
            throw e;
        }
        return network.call(() -> {
            Routing routing = new Can(network, Can.DIMENSIONS);
            Roster roster = new Roster(
                    identity.name(),
                    identity.serial(),
                    saved,
                    network::isRevoked,
                    members -> save(rosterFile, members, log));
            RunningPeer running = new RunningPeer(
                    network,
                    new Peer(network, routing, roster, site, settings.limits(), settings.refresh(), log),
                    new RosterGossip(network, routing, roster));
            running.join(settings.landmarks(), log);
            return running;
        });
    }

    public String description() {
        return network.self().name() + " is listening on " + address();
    }

    public String address() {
        return network.self().address();
    }

    /**
     * Waits until the peer has joined. Fails if a landmark refuses the peer, but keeps waiting while no landmark
     * answers.
     */
    public void awaitJoined() throws InterruptedException {
        try {
            joined.get();
        } catch (ExecutionException e) {
            throw new TracevaultException(
                    String.valueOf(requireNonNull(e.getCause()).getMessage()), e);
        }
    }

    /** Announces that the peer is leaving, and hands its keys and items over before it stops. */
    @Override
    public void close() {
        try (network) {
            network.after(Duration.ZERO, () -> {
                gossip.announceLeaving();
                peer.leave();
            });
            long deadlineNanos = System.nanoTime() + network.failureTimeout().toNanos();
            do {
                LockSupport.parkNanos(LINGER.toNanos());
            } while (network.call(peer::isHandingOver) && System.nanoTime() - deadlineNanos < 0);
        }
    }

    /** A failure to save is only a warning, because the neighbours have the roster too. */
    private static void save(RosterFile file, List<Member> members, Consumer<String> log) {
        try {
            file.write(members);
        } catch (TracevaultException e) {
            log.accept("Warning: the list of members was not saved, so after a restart this peer must learn it from"
                    + " the others: " + e.getMessage());
        }
    }

    private void join(List<String> landmarks, Consumer<String> log) {
        Set<String> warned = new HashSet<>();
        network.setListener((other, reason, isRefusal) -> {
            peer.abandon(other);
            if (!joined.isDone() && landmarks.contains(other.address()) && isRefusal) {
                joined.completeExceptionally(
                        new TracevaultException("cannot join through " + other.address() + ": " + reason));
            } else if (!joined.isDone() && landmarks.contains(other.address()) && warned.add(other.address())) {
                log.accept(
                        "Warning: cannot join through " + other.address() + " yet, and will go on trying: " + reason);
            }
        });
        gossip.start();
        peer.join(landmarks.stream().map(Contact::at).toList(), () -> joined.complete(true));
    }
}
