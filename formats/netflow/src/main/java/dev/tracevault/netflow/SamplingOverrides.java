package dev.tracevault.netflow;

import dev.tracevault.model.IpAddress;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Sampling rates that the user states, which replace whatever exporters say.
 *
 * @param general the rate of exporters that have none of their own here, or 0 to leave theirs alone
 */
public record SamplingOverrides(long general, Map<IpAddress, Long> byExporter) implements Serializable {
    public static final SamplingOverrides NONE = new SamplingOverrides(0, Map.of());

    private static final Pattern RULE = Pattern.compile("(?:\\[?([^=\\[\\]]+)]?=)?0*([1-9][0-9]{0,9})");

    public SamplingOverrides {
        byExporter = Map.copyOf(byExporter);
    }

    /**
     * Reads rules of the forms {@code N} and {@code EXPORTER=N}.
     *
     * @throws IllegalArgumentException if one is neither, or two contradict each other
     */
    public static SamplingOverrides parse(List<String> rules) {
        long general = 0;
        Map<IpAddress, Long> byExporter = new HashMap<>();
        for (String rule : rules) {
            Matcher parts = RULE.matcher(rule);
            if (!parts.matches()) {
                throw new IllegalArgumentException(
                        "give N or EXPORTER=N, where one packet in N was counted, such as 1000 or 192.0.2.1=1000");
            }
            long rate = Long.parseLong(parts.group(2));
            long earlier;
            if (parts.group(1) == null) {
                earlier = general;
                general = rate;
            } else {
                IpAddress exporter = IpAddress.parse(parts.group(1))
                        .orElseThrow(() ->
                                new IllegalArgumentException("an exporter is given by its IP address, without a port"));
                earlier = Objects.requireNonNullElse(byExporter.put(exporter, rate), 0L);
            }
            if (earlier != 0 && earlier != rate) {
                throw new IllegalArgumentException(
                        "the rates " + earlier + " and " + rate + " are given for the same exporter");
            }
        }
        return new SamplingOverrides(general, byExporter);
    }

    public boolean isEmpty() {
        return general == 0 && byExporter.isEmpty();
    }

    /**
     * The user's rate for a device, or 0 if there is none. The address that a device reports may differ from the one
     * that it sends from, so both are looked up.
     */
    public long rateOf(@Nullable IpAddress exporter, @Nullable IpAddress sender) {
        long fallback = sender == null ? general : byExporter.getOrDefault(sender, general);
        return exporter == null ? fallback : byExporter.getOrDefault(exporter, fallback);
    }
}
