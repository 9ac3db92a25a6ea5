package dev.tracevault.logs.records;

import dev.tracevault.model.IpAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record's values by name. A getter throws {@link BadRecordException} for a value that is present but invalid. */
public abstract class Fields {

    /** What the getters of numbers and times return for an absent value. */
    public static final long UNKNOWN = -1;

    private static final int MAX_PORT = 65_535;

    /** Null if the field is absent or unset, or is neither text, a number nor a boolean. */
    public abstract @Nullable String text(String name);

    /** The items of a list. A single value is a list of one. */
    public abstract List<String> texts(String name);

    /** Whether the record has the field. Under a header, that is so even where its value is unset. */
    public abstract boolean has(String name);

    /** A nested object, which has no fields if it is absent. */
    public Fields object(String name) {
        return JsonFields.NONE;
    }

    /** The objects in a list. */
    public List<Fields> objects(String name) {
        return List.of();
    }

    /** The names of a JSON object's fields, in order. */
    public List<String> names() {
        return List.of();
    }

    /** A whole number that is not negative. It may be written as text, or with the {@code .0} that pandas adds. */
    public long number(String name) {
        String text = text(name);
        if (text == null || text.isEmpty()) {
            return UNKNOWN;
        }
        try {
            long number = Long.parseLong(text, 0, text.length() - (text.endsWith(".0") ? 2 : 0), 10);
            if (number >= 0) {
                return number;
            }
        } catch (NumberFormatException quotesTheRecord) {
            // Refused below.
        }
        throw BadRecordException.ofField(name);
    }

    public final long numberUpTo(String name, long most) {
        long number = number(name);
        if (number > most) {
            throw BadRecordException.ofField(name);
        }
        return number;
    }

    public final int port(String name) {
        return (int) numberUpTo(name, MAX_PORT);
    }

    /** See {@link RecordTimes#ofSeconds}. */
    public final long durationMicros(String name) {
        String text = text(name);
        return text == null ? UNKNOWN : checked(RecordTimes.ofSeconds(text), name);
    }

    /** See {@link RecordTimes#parse}. */
    public final long micros(String name) {
        String text = text(name);
        return text == null ? UNKNOWN : checked(RecordTimes.parse(text), name);
    }

    public final long requiredMicros(String name) {
        return checked(micros(name), name);
    }

    public final @Nullable IpAddress address(String name) {
        String text = text(name);
        return text == null || text.isEmpty()
                ? null
                : IpAddress.parseLogged(text).orElseThrow(() -> BadRecordException.ofField(name));
    }

    public final IpAddress requiredAddress(String name) {
        IpAddress address = address(name);
        if (address == null) {
            throw BadRecordException.ofField(name);
        }
        return address;
    }

    private static long checked(long micros, String name) {
        if (micros < 0) {
            throw BadRecordException.ofField(name);
        }
        return micros;
    }
}
