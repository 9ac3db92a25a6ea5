package dev.tracevault.logs.records;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A line of values between separators, without quotes. */
public class DelimitedFields extends Fields {

    /**
     * What the lines under one header have in common.
     *
     * @param unset the text that stands for no value
     */
    public record Layout(Map<String, Integer> places, int count, char separator, String unset) {

        public static Layout of(List<String> names, char separator, String unset) {
            Map<String, Integer> places = new HashMap<>();
            for (int place = 0; place < names.size(); place++) {
                // The names that a format asks for are constants, which a map finds soonest if it holds the same
                // objects.
                places.putIfAbsent(names.get(place).intern(), place);
            }
            return new Layout(places, names.size(), separator, unset);
        }
    }

    /** Up to this many digits cannot overflow. */
    private static final int SAFE_DIGITS = 18;

    private final Layout layout;
    private final String line;

    /** Where each value starts, and where one more would. */
    private final int[] starts;

    /** Throws {@link BadRecordException} unless the line has a value for each name. */
    public DelimitedFields(Layout layout, String line) {
        this.layout = layout;
        this.line = line;
        this.starts = new int[layout.count() + 1];
        int count = 1;
        for (int at = 0; at < line.length() && count <= layout.count(); at++) {
            if (line.charAt(at) == layout.separator()) {
                starts[count++] = at + 1;
            }
        }
        if (count != layout.count()) {
            throw new BadRecordException("record with more or fewer fields than its header names");
        }
        starts[count] = line.length() + 1;
    }

    @Override
    public @Nullable String text(String name) {
        Integer place = layout.places().get(name);
        if (place == null) {
            return null;
        }
        int start = starts[place];
        int end = starts[place + 1] - 1;
        return end - start == layout.unset().length() && line.startsWith(layout.unset(), start)
                ? null
                : line.substring(start, end);
    }

    @Override
    public List<String> texts(String name) {
        return Stream.ofNullable(text(name)).toList();
    }

    @Override
    public boolean has(String name) {
        return layout.places().containsKey(name);
    }

    /** Reads plain digits where they stand. */
    @Override
    public long number(String name) {
        Integer place = layout.places().get(name);
        if (place == null) {
            return UNKNOWN;
        }
        int end = starts[place + 1] - 1;
        int at = starts[place];
        boolean isShort = end > at && end - at <= SAFE_DIGITS;
        long number = 0;
        for (; at < end && line.charAt(at) >= '0' && line.charAt(at) <= '9'; at++) {
            number = number * 10 + (line.charAt(at) - '0');
        }
        return isShort && at == end ? number : super.number(name);
    }
}
