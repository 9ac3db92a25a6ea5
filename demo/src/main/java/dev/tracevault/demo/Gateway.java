package dev.tracevault.demo;

import static dev.tracevault.demo.Office.MINUTE;
import static dev.tracevault.demo.Office.SECOND;

import java.util.List;
import java.util.Random;

/** What happens at the office's SSH gateway: a scan, guessed passwords, a login, and an upload. */
final class Gateway {
    private static final Host ATTACKER = Host.at(Incident.ATTACKER, 90_000);
    private static final Host PASSER_BY = Host.at("198.51.100.99", 140_000);
    private static final Host HOME_OFFICE = Host.at("198.51.100.140", 20_000);
    private static final List<String> ACCOUNTS = List.of("root", "deploy", "ops");
    private static final int SSH = 22;

    private final Random random = new Random(22);
    private final RouterFlows flows = new RouterFlows();
    private final AuthLog log = new AuthLog();
    private int processId = 4100;

    private Gateway() {}

    static Gateway generate() {
        Gateway gateway = new Gateway();
        gateway.logIn(40 * SECOND, HOME_OFFICE, "publickey", "ops", 3 * MINUTE);
        gateway.guess(MINUTE + 12 * SECOND, PASSER_BY, "pi");
        gateway.scan(2 * MINUTE);
        gateway.guessUntilRight(3 * MINUTE);
        gateway.log.add(7 * MINUTE, "sudo", "  deploy : TTY=pts/1 ; PWD=/home/deploy ; USER=root ; COMMAND=/bin/bash");
        gateway.flows.addConnection(
                9 * MINUTE,
                150 * SECOND,
                Office.GATEWAY,
                Office.ephemeralPort(gateway.random),
                ATTACKER,
                443,
                9_400_000,
                180_000);
        return gateway;
    }

    RouterFlows flows() {
        return flows;
    }

    AuthLog log() {
        return log;
    }

    private void scan(long at) {
        int sourcePort = Office.ephemeralPort(random);
        for (int port = 1; port <= 200; port++) {
            flows.addProbe(at + port * 40_000L, ATTACKER, sourcePort, Office.GATEWAY, port, port == SSH);
        }
    }

    private void guessUntilRight(long start) {
        List<String> names = List.of("root", "admin", "root", "test", "deploy", "oracle", "deploy");
        long at = start;
        for (int attempt = 0; attempt < 42; attempt++) {
            guess(at, ATTACKER, names.get(attempt % names.size()));
            at += 3 * SECOND + random.nextLong(3 * SECOND);
        }
        logIn(at, ATTACKER, "password", "deploy", 6 * MINUTE);
    }

    private void guess(long at, Host client, String user) {
        int port = Office.ephemeralPort(random);
        String sshd = "sshd[" + ++processId + "]";
        String peer = client.text() + " port " + port;
        boolean exists = ACCOUNTS.contains(user);
        if (!exists) {
            log.add(at + 300_000, sshd, "Invalid user " + user + " from " + peer);
        }
        log.add(
                at + 400_000,
                sshd,
                "pam_unix(sshd:auth): authentication failure; logname= uid=0 euid=0 tty=ssh ruser= rhost="
                        + client.text() + (exists ? "  user=" + user : " "));
        log.add(
                at + 2_300_000,
                sshd,
                "Failed password for " + (exists ? "" : "invalid user ") + user + " from " + peer + " ssh2");
        log.add(
                at + 2_500_000,
                sshd,
                "Connection closed by " + (exists ? "authenticating" : "invalid") + " user " + user + " " + peer
                        + " [preauth]");
        flows.addConnection(at, 2_600_000, client, port, Office.GATEWAY, SSH, 1_900 + random.nextInt(200), 2_400);
    }

    private void logIn(long at, Host client, String method, String user, long sessionMicros) {
        int port = Office.ephemeralPort(random);
        String sshd = "sshd[" + ++processId + "]";
        log.add(
                at + 500_000,
                sshd,
                "Accepted " + method + " for " + user + " from " + client.text() + " port " + port + " ssh2");
        log.add(at + 510_000, sshd, "pam_unix(sshd:session): session opened for user " + user + " by (uid=0)");
        log.add(at + sessionMicros, sshd, "pam_unix(sshd:session): session closed for user " + user);
        flows.addConnection(
                at, sessionMicros, client, port, Office.GATEWAY, SSH, 30_000 + random.nextInt(30_000), 210_000);
    }
}
