package dev.tracevault.collector.erasure.match;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.Table;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An address, a subnet or a user's name, and the ways in which data can hold it. Thread-safe. */
public interface Identifier {
    /** Whether UTF-8 text is the value or quotes it, even in escaped form. */
    boolean isQuotedIn(byte[] text, int from, int to);

    /** Searches bytes that are not all text, such as a packet's. */
    Presence presenceIn(byte[] bytes, int from, int to);

    /** As {@link #presenceIn}, but it looks only for text among the bytes. */
    boolean isQuotedAmid(byte[] bytes, int from, int to);

    /** Whether flow records that cannot be split into fields may hold it. */
    boolean mayBeInRecords(byte[] bytes, int from, int to);

    /** An IPv4 address is the lower 32 bits of {@code low}. */
    boolean isAddress(boolean ipv6, long high, long low);

    /** The roles of the columns that cannot hold it. */
    Stream<ColumnRole> unrelatedRoles();

    default boolean isAddress(@Nullable IpAddress address) {
        return address != null && isAddress(address.ipv6(), address.high(), address.low());
    }

    default boolean isQuotedIn(@Nullable String text) {
        byte[] bytes = text == null ? new byte[0] : text.getBytes(UTF_8);
        return isQuotedIn(bytes, 0, bytes.length);
    }

    /**
     * The columns that can hold it. Text that is declared to be in clear holds only fixed words, such as "failed", and
     * never names anyone.
     */
    default List<Column> columnsOf(Table table) {
        List<String> unrelated = Stream.concat(Stream.of(ColumnRole.IMPERSONAL, ColumnRole.ENCODED), unrelatedRoles())
                .flatMap(role -> table.columnsWith(role).stream())
                .map(Column::name)
                .toList();
        return table.columns().stream()
                .filter(column ->
                        column.type() == ColumnType.TEXT && column.isEncrypted() && !unrelated.contains(column.name()))
                .toList();
    }
}
