package dev.tracevault.model;

/** Where one thread's decoded rows go. */
public interface RowSink {
    RowSink DISCARDING = table -> new DiscardedRows();

    /** The writer for a table: the same object on every call, so look it up once, outside hot loops. */
    RowWriter writer(Table table);
}
