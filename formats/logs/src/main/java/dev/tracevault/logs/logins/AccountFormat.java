package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.LineRows;
import dev.tracevault.logs.format.SimpleLogFormat;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.AccountChanges;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The changes to accounts and groups that shadow's tools, and OpenBSD's and NetBSD's, report to syslog. The tools log
 * some changes again for each file that they write, such as {@code /etc/gshadow}; those lines match no form here.
 */
public record AccountFormat() implements SimpleLogFormat {
    private static final Set<String> PROGRAMS = Set.of(
            "useradd",
            "adduser",
            "newusers",
            "userdel",
            "deluser",
            "usermod",
            "groupadd",
            "addgroup",
            "groupdel",
            "delgroup",
            "groupmod",
            "gpasswd",
            "passwd",
            "chpasswd",
            "chage",
            "chsh",
            "chfn");

    /** In a form's text, USER, GROUP and ACTOR stand for names. Old releases open a quotation with a backtick. */
    private record Form(String action, String text, Pattern pattern) {
        Form(String action, String text) {
            this(
                    action,
                    text,
                    Pattern.compile(
                            text.replace(" '", " [`']").replaceAll("USER|GROUP|ACTOR", "(?<$0>[^ ,'/]++)"),
                            Pattern.DOTALL));
        }

        @Nullable
        String name(Matcher match, String placeholder) {
            return text.contains(placeholder) ? match.group(placeholder) : null;
        }
    }

    private static final List<Form> FORMS = List.of(
            new Form("user_added", "new (?:user|user added|account added): name=USER,.*"),
            new Form("user_removed", "delete user 'USER'"),
            new Form("user_removed", "user removed: name=USER"),
            new Form("user_renamed", "change user name '[^']*+' to 'USER'"),
            new Form("password_changed", "change user 'USER' password"),
            new Form("password_changed", "pam_\\w++\\([\\w-]++:chauthtok\\): password changed for USER"),
            new Form("password_changed", "password for 'USER' changed by 'ACTOR'"),
            new Form("user_locked", "lock user 'USER' password"),
            new Form("user_unlocked", "unlock user 'USER' password"),
            new Form("user_changed", "changed? user 'USER' .*"),
            new Form("user_changed", "changed password expiry for USER"),
            new Form("user_changed", "user information modified: name=USER,.*"),
            new Form("group_added", "new group(?: added)?: name=GROUP,.*"),
            new Form("group_removed", "group 'GROUP' removed"),
            new Form("group_removed", "removed? group 'GROUP'(?: owned by 'USER')?"),
            new Form("group_removed", "group deleted: name=GROUP"),
            new Form("group_changed", "group changed in /etc/group \\(group GROUP/.*"),
            new Form("group_changed", "(?:members|administrators) of group GROUP set by ACTOR to ?\\S*+"),
            new Form("group_changed", "(?:password of|access to) group GROUP (?:changed|removed|restricted) by ACTOR"),
            new Form("member_added", "add 'USER' to group 'GROUP'"),
            new Form("member_added", "user USER added by ACTOR to group GROUP"),
            new Form("member_removed", "delete 'USER' from group 'GROUP'"),
            new Form("member_removed", "user USER removed by ACTOR from group GROUP"));

    @Override
    public boolean accepts(Entry entry) {
        return PROGRAMS.contains(entry.program())
                && FORMS.stream().anyMatch(form -> match(form, entry).matches());
    }

    @Override
    public void write(Entry entry, LineRows rows) {
        for (Form form : FORMS) {
            Matcher match = match(form, entry);
            if (match.matches()) {
                RowWriter row = rows.begin(AccountChanges.TABLE);
                row.setText(AccountChanges.HOST, MessageText.unlessEmpty(entry.host()));
                row.setText(AccountChanges.PROGRAM, entry.program());
                row.setText(AccountChanges.ACTION, form.action());
                row.setText(AccountChanges.USER_NAME, form.name(match, "USER"));
                row.setText(AccountChanges.GROUP_NAME, form.name(match, "GROUP"));
                row.setText(AccountChanges.CHANGED_BY, form.name(match, "ACTOR"));
                row.setText(AccountChanges.MESSAGE, entry.message());
                row.end();
                return;
            }
        }
    }

    private static Matcher match(Form form, Entry entry) {
        return form.pattern().matcher(LoginMessages.withoutRepeatCount(entry.message()));
    }
}
