package dev.tracevault.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tracevault.ingest.input.Input;
import dev.tracevault.logs.LogReader;
import dev.tracevault.logs.attempt.StoredLogin;
import dev.tracevault.logs.message.Login;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the logins that the vault holds from just before a log begins. A log may be rotated between sshd's line about a
 * login and PAM's, and the older part ingested by an earlier command.
 */
public final class StoredLogins {
    private static final List<Column> COLUMNS =
            List.of(Table.TS, Auth.HOST, Auth.SERVICE, Auth.REASON, Auth.METHOD, Auth.USER_NAME, Auth.TARGET_USER);

    private StoredLogins() {}

    /** Reads the vault only if the log begins with a session. The clock must be one that reads nothing else. */
    public static List<StoredLogin> before(Input log, LogClock clock, Vault vault) {
        byte[] head = headOf(log);
        List<Entry> sessions = LogReader.leadingSessions(head);
        if (sessions.isEmpty()) {
            return List.of();
        }
        Entry first = LogReader.firstEntry(head).orElse(sessions.get(0));
        long startMicros = clock.micros(first.host(), first.stamp());
        boolean beginsWithSession = sessions.stream()
                .mapToLong(session -> clock.micros(session.host(), session.stamp()))
                .anyMatch(micros -> Math.abs(micros - startMicros) <= StoredLogin.SESSION_DELAY_MICROS);
        return beginsWithSession ? read(vault, startMicros - StoredLogin.SESSION_DELAY_MICROS, startMicros) : List.of();
    }

    private static List<StoredLogin> read(Vault vault, long firstMicros, long lastMicros) {
        List<DataFile> files = vault.snapshot().files(Auth.TABLE).stream()
                .filter(file -> file.maxTsMicros() >= firstMicros && file.minTsMicros() <= lastMicros)
                .toList();
        List<StoredLogin> logins = new ArrayList<>();
        vault.forEachRow(files, COLUMNS, row -> {
            long micros = row.getLong(Table.TS);
            String service = requireNonNull(row.getText(Auth.SERVICE));
            if (micros >= firstMicros && micros <= lastMicros && isAcceptedByService(row)) {
                logins.add(new StoredLogin(
                        micros,
                        requireNonNullElse(row.getText(Auth.HOST), ""),
                        service,
                        row.getText(service.equals(Login.SU) ? Auth.TARGET_USER : Auth.USER_NAME)));
            }
        });
        return logins;
    }

    private static boolean isAcceptedByService(Row row) {
        return row.isNull(Auth.REASON) && !Login.PAM.equals(row.getText(Auth.METHOD));
    }

    private static byte[] headOf(Input log) {
        try {
            return log.head();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
