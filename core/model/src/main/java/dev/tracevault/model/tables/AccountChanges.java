package dev.tracevault.model.tables;

import static dev.tracevault.model.ColumnType.TEXT;
import static dev.tracevault.model.Protection.IDENTITIES;
import static dev.tracevault.model.Protection.RAW;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/** The columns of {@code account_changes}. */
public final class AccountChanges {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column HOST = COLUMNS.address("host", "The machine that logged the change");
    public static final Column PROGRAM = COLUMNS.add("program", TEXT, "The tool that made it, such as useradd");
    public static final Column ACTION =
            COLUMNS.add("action", TEXT, "What changed, such as user_added, member_added or password_changed");
    public static final Column USER_NAME = COLUMNS.add("user_name", TEXT, IDENTITIES, "The account that changed");
    public static final Column GROUP_NAME = COLUMNS.add("group_name", TEXT, IDENTITIES, "The group that changed");
    public static final Column CHANGED_BY =
            COLUMNS.add("changed_by", TEXT, IDENTITIES, "The user who made the change, if the log says");
    public static final Column MESSAGE =
            COLUMNS.add("message", TEXT, RAW, "The log message that the change was read from");

    // A group has the role of a user because most accounts have a group of their own name.
    public static final Table TABLE = COLUMNS.role(ColumnRole.OTHER_HOST, HOST)
            .role(ColumnRole.USER, USER_NAME, GROUP_NAME, CHANGED_BY)
            .role(ColumnRole.DETAIL, ACTION, GROUP_NAME)
            .build("account_changes", TableKind.EVENTS, "A change to an account or a group that a host logged");

    private AccountChanges() {}
}
