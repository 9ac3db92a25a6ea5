package dev.tracevault.model.tables;

import static dev.tracevault.model.ColumnType.BIGINT;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/** The columns of {@code senders}. */
public final class Senders {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column INPUT =
            COLUMNS.address("input", "The collector's input: flows, syslog, follow, or the name of an interface");
    public static final Column SENDER =
            COLUMNS.address("sender", "The sender; NULL for counts that cannot be attributed to one");
    public static final Column RECEIVED = COLUMNS.add("received", BIGINT, "Datagrams, messages or packets received");
    public static final Column SEQUENCE_GAPS = COLUMNS.add(
            "sequence_gaps",
            BIGINT,
            "Flows (v5, IPFIX) or datagrams (v9, sFlow) that never arrived, or followed files that disappeared");
    public static final Column MISSING_TEMPLATES =
            COLUMNS.add("missing_templates", BIGINT, "Data sets that arrived before their template");
    public static final Column KERNEL_DROPS = COLUMNS.add(
            "kernel_drops", BIGINT, "Datagrams or packets that the kernel dropped before the collector saw them");
    public static final Column QUEUE_DROPS =
            COLUMNS.add("queue_drops", BIGINT, "Records dropped while the spool could not be written");
    public static final Column REFUSED = COLUMNS.add(
            "refused", BIGINT, "Input that was refused as not allowed, too long, too slow or not understood");
    public static final Column SAMPLE_DROPS =
            COLUMNS.add("sample_drops", BIGINT, "Samples that an sFlow agent says it dropped");
    public static final Column SET_ASIDE =
            COLUMNS.add("set_aside", BIGINT, "Records that made a decoder fail, and are kept in the spool");
    public static final Column CLOCK_OFFSET_SECONDS = COLUMNS.add(
            "clock_offset_seconds",
            BIGINT,
            "How many seconds the sender's clock is ahead of the collector's; NULL until that is known");

    public static final Table TABLE = COLUMNS.role(ColumnRole.SOURCE_ADDRESS, SENDER)
            .role(ColumnRole.EXPORTER, SENDER)
            .role(ColumnRole.DETAIL, INPUT, RECEIVED)
            .build(
                    "senders",
                    TableKind.AUDIT,
                    "What the collector received from one sender, and lost, between two commits");

    private Senders() {}
}
