package dev.tracevault.logs.logins;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tracevault.logs.format.LookBack;
import dev.tracevault.model.Column;
import dev.tracevault.model.tables.Auth;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A login that an earlier ingest stored, and whose session may be logged at the start of the next log.
 *
 * @param host empty if its line named none
 * @param account the account that was entered; for su, the target
 */
record StoredLogin(
        long micros, String host, String service, @Nullable String account) {
    /** The longest time between a login and its session, where no process id ties the two lines together. */
    static final long SESSION_DELAY_MICROS = TimeUnit.MINUTES.toMicros(1);

    static final List<Column> COLUMNS =
            List.of(Auth.HOST, Auth.SERVICE, Auth.REASON, Auth.METHOD, Auth.USER_NAME, Auth.TARGET_USER);

    /** Empty for a failure, and for a row that was itself made from a session's line. */
    static Optional<StoredLogin> of(LookBack.StoredRow row) {
        if (row.get(Auth.REASON) != null || Login.PAM.equals(row.get(Auth.METHOD))) {
            return Optional.empty();
        }
        String service = requireNonNull(row.get(Auth.SERVICE));
        return Optional.of(new StoredLogin(
                row.micros(),
                requireNonNullElse(row.get(Auth.HOST), ""),
                service,
                row.get(service.equals(Login.SU) ? Auth.TARGET_USER : Auth.USER_NAME)));
    }
}
