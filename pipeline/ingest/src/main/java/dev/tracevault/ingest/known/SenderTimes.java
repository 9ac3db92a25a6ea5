package dev.tracevault.ingest.known;

import dev.tracevault.logs.logins.StoredAttempt;
import dev.tracevault.model.Column;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.model.tables.Flows;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Declares that a table's times come from senders' own clocks, so that two sources may date one record differently.
 *
 * @param sender the column that names the machine whose clock it is
 * @param senderHash equal for all the names of one machine
 * @param claimed the sender's own time, where the collector corrected it
 * @param maxZoneMicros how far apart two readings of a time without a zone can be; 0 if all times have zones
 */
record SenderTimes(Column sender, ToIntFunction<@Nullable String> senderHash, Column claimed, long maxZoneMicros) {

    /** Every zone's offset is a multiple of this. */
    static final long ZONE_STEP_MICROS = TimeUnit.MINUTES.toMicros(15);

    /** A whole day apart, identical lines are more likely those of a daily job. */
    static final SenderTimes OF_LOGINS = new SenderTimes(
            Auth.HOST, StoredAttempt::hashOfHost, Auth.CLAIMED_TS, TimeUnit.DAYS.toMicros(1) - ZONE_STEP_MICROS);

    static final SenderTimes OF_FLOWS = new SenderTimes(Flows.EXPORTER, Objects::hashCode, Flows.CLAIMED_TS, 0);

    ClockShifts.Sender senderOf(SourceSpan source, @Nullable String name) {
        return new ClockShifts.Sender(source.clock().name(), senderHash.applyAsInt(name));
    }
}
