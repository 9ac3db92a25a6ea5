package dev.tracevault.logs.sensors;

import dev.tracevault.logs.records.RecordRows;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.tables.Dns;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Sorts the values of a logged DNS answer into addresses and names. Any other value, such as a TXT record's, is left out. */
final class LoggedAnswers {
    private static final Pattern NAME = Pattern.compile("[\\w*.-]+");

    private final List<String> addresses = new ArrayList<>();
    private final List<String> names = new ArrayList<>();

    void add(String value) {
        IpAddress address = IpAddress.parse(value).orElse(null);
        if (address != null) {
            addresses.add(address.toString());
        } else if (NAME.matcher(value).matches()) {
            names.add(value.toLowerCase(Locale.ROOT));
        }
    }

    void addAll(LoggedAnswers more) {
        addresses.addAll(more.addresses);
        names.addAll(more.names);
    }

    RecordRows setIn(RecordRows row) {
        return row.text(Dns.ANSWERS, addresses.isEmpty() ? null : String.join(",", addresses))
                .text(Dns.ANSWER_NAMES, names.isEmpty() ? null : String.join(",", names));
    }
}
