package dev.tracevault.model.tables;

import static dev.tracevault.model.ColumnType.BIGINT;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/** The columns of {@code senders}. */
public final class Senders {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column INPUT = COLUMNS.address("input", "flows, syslog, follow, or an interface");
    public static final Column SENDER = COLUMNS.address("sender", "NULL for what cannot be put down to one");
    public static final Column RECEIVED = COLUMNS.add("received", BIGINT, "Datagrams, messages or packets");
    public static final Column SEQUENCE_GAPS = COLUMNS.add(
            "sequence_gaps",
            BIGINT,
            "Flows (v5, IPFIX) or datagrams (v9, sFlow) that never came; followed files that were gone");
    public static final Column MISSING_TEMPLATES =
            COLUMNS.add("missing_templates", BIGINT, "Data sets that came before their template");
    public static final Column KERNEL_DROPS =
            COLUMNS.add("kernel_drops", BIGINT, "Dropped before the collector saw them");
    public static final Column QUEUE_DROPS =
            COLUMNS.add("queue_drops", BIGINT, "Dropped while the spool could not be written");
    public static final Column REFUSED =
            COLUMNS.add("refused", BIGINT, "Not allowed, too long, too slow or not understood");
    public static final Column SAMPLE_DROPS =
            COLUMNS.add("sample_drops", BIGINT, "Samples that an sFlow agent says it dropped");
    public static final Column SET_ASIDE =
            COLUMNS.add("set_aside", BIGINT, "Records that broke a decoder, and are kept in the spool");
    public static final Column CLOCK_OFFSET_SECONDS = COLUMNS.add(
            "clock_offset_seconds", BIGINT, "How far its times run ahead of their arrival; NULL until that is known");

    public static final Table TABLE =
            COLUMNS.role(ColumnRole.SOURCE_ADDRESS, SENDER).role(ColumnRole.EXPORTER, SENDER).build("senders", TableKind.AUDIT, "What the collector got from one sender, and lost, in one roll");

    private Senders() {}
}
