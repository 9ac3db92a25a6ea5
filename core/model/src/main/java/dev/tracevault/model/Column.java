package dev.tracevault.model;

import java.io.Serializable;

/** One column of a table; {@code index} is its place there. */
public record Column(int index, String name, ColumnType type, Protection protection, String description)
        implements Serializable {
    public Column protectedAs(Protection other) {
        return new Column(index, name, type, other, description);
    }

    /** Whether it is stored for tracevault's own use, and kept out of SQL. */
    public boolean isInternal() {
        return name.startsWith("_");
    }

    public boolean isEncrypted() {
        return protection != Protection.NONE;
    }
}
