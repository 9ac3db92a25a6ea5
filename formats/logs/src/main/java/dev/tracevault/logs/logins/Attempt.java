package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.LogRows;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Auth;

/**
 * A row of {@code auth}.
 *
 * @param claimedMicros the line's own time, which differs from {@code micros} if that was corrected
 */
record Attempt(
        long micros,
        long claimedMicros,
        long sourceId,
        String host,
        String pid,
        String message,
        Login login,
        long count)
        implements LogRows {
    @Override
    public void writeTo(RowSink sink) {
        RowWriter row = sink.writer(Auth.TABLE);
        row.begin(micros, sourceId);
        row.setText(Auth.HOST, host.isEmpty() ? null : host);
        row.setText(Auth.SERVICE, login.service());
        row.setText(Auth.OUTCOME, login.reason() == null ? "accepted" : "failed");
        row.setText(Auth.REASON, login.reason());
        row.setText(Auth.METHOD, login.method());
        row.setText(Auth.USER_NAME, login.user());
        row.setText(Auth.TARGET_USER, login.targetUser());
        IpAddress address = login.remoteHost().address();
        if (address != null) {
            row.setAddress(Auth.SRC_IP, address.ipv6(), address.high(), address.low());
        }
        row.setText(Auth.SRC_NAME, login.remoteHost().name());
        row.setIfKnown(Auth.SRC_PORT, login.remoteHost().port());
        row.setLong(Auth.ATTEMPTS, count);
        row.setText(Auth.COMMAND, login.command());
        row.setText(Auth.MESSAGE, message);
        row.setText(Auth.PROCESS, pid.isEmpty() ? null : pid);
        if (claimedMicros != micros) {
            row.setLong(Auth.CLAIMED_TS, claimedMicros);
        }
        row.end();
    }

    Attempt withCount(long other) {
        return other == count ? this : new Attempt(micros, claimedMicros, sourceId, host, pid, message, login, other);
    }

    Attempt completedBy(Attempt earlier) {
        return completedBy(earlier.login);
    }

    Attempt completedBy(Login earlier) {
        return new Attempt(micros, claimedMicros, sourceId, host, pid, message, login.completedBy(earlier), count);
    }
}
