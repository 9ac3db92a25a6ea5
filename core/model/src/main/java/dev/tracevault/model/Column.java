package dev.tracevault.model;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column of a table.
 *
 * @param index the column's position in its table
 * @param isInternal whether the column is stored for tracevault's own use, and hidden from SQL
 * @param reveals the columns whose values this one gives away, so that it must be encrypted whenever they are
 */
public record Column(
        int index,
        String name,
        ColumnType type,
        Protection protection,
        String description,
        boolean isInternal,
        List<Column> reveals)
        implements Serializable {
    /** A column that SQL shows, and that reveals no other. */
    public Column(int index, String name, ColumnType type, Protection protection, String description) {
        this(index, name, type, protection, description, false, List.of());
    }

    public Column protectedAs(Protection other) {
        return new Column(index, name, type, other, description, isInternal, reveals);
    }

    /** It is written out because Java takes long to link a record's own, and every command compares columns. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Column that
                        && index == that.index
                        && name.equals(that.name)
                        && type == that.type
                        && protection == that.protection
                        && description.equals(that.description)
                        && isInternal == that.isInternal
                        && reveals.equals(that.reveals));
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    public boolean isEncrypted() {
        return protection != Protection.NONE;
    }
}
