package dev.tracevault.capture.protocol;

import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Exchanges;
import org.jspecify.annotations.Nullable;

/** The connection that an application protocol is spoken on. Its two sides are called first and second. */
public interface ConnectionContext {
    /** Begins a row and sets the columns of {@link Exchanges}. The caller sets the rest and ends it. */
    RowWriter beginRow(Table table, long micros, boolean firstAsked);

    /** Tells the connection what it carries and which side asks. */
    void identify(String service, @Nullable String serverName, boolean firstAsks);

    /** Its IP protocol number. */
    int protocol();

    /** Counts application data that could not be read. */
    void note(String cause);
}
