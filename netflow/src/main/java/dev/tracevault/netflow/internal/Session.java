package dev.tracevault.netflow.internal;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one stream of exports has said about one observation domain: all that decoding its data depends on. */
final class Session {
    private static final int BASE_BYTES = 2048;

    /** NetFlow v9 calls the domain a source id. */
    record Key(Sender sender, boolean ipfix, long domain) {
        Key inDomain(long other) {
            return new Key(sender, ipfix, other);
        }
    }

    final Key key;
    final SamplingRates rates = new SamplingRates();
    final FirewallConnections connections = new FirewallConnections();

    /** What {@link Exporters} last counted of its memory. */
    long countedBytes;

    private final Map<Integer, Template> flowTemplates = new TreeMap<>();
    private final Map<Integer, Template> optionsTemplates = new TreeMap<>();

    private final OptionsLessons options = new OptionsLessons();

    private long templateBytes;
    private long initMillis = Flow.UNKNOWN;

    Session(Key key) {
        this.key = key;
    }

    @Nullable
    Template template(int id) {
        Template template = flowTemplates.get(id);
        return template == null ? optionsTemplates.get(id) : template;
    }

    /** The id must be free. */
    void define(int id, Template template) {
        (template.isOptions() ? optionsTemplates : flowTemplates).put(id, template);
        templateBytes += template.memoryBytes();
    }

    void withdraw(int id) {
        Template template = template(id);
        if (template != null) {
            (template.isOptions() ? optionsTemplates : flowTemplates).remove(id);
            templateBytes -= template.memoryBytes();
        }
    }

    void withdrawAll(boolean options) {
        List.copyOf((options ? optionsTemplates : flowTemplates).keySet()).forEach(this::withdraw);
    }

    /** Returns whether the record said anything that is kept. */
    boolean learn(DataRecords record) {
        rates.learn(record);
        if (record.number(Element.SYSTEM_INIT_MILLIS) > 0) {
            initMillis = record.number(Element.SYSTEM_INIT_MILLIS);
        }
        return record.number(Element.SYSTEM_INIT_MILLIS) > 0 || SamplingRates.statedIn(record) > 0;
    }

    void remember(DataSet set, Template template) {
        options.add(set, template);
    }

    /** Exports that would teach a new session what this one knows. Options come first, as their templates may be outdated. */
    Stream<Export> lessons() {
        Stream<Export> templates = Stream.concat(flowTemplates.values().stream(), optionsTemplates.values().stream())
                .map(template -> requireNonNull(template.definition));
        return Stream.concat(options.exports(), templates);
    }

    /** When the exporter started, from which IPFIX counts uptimes; {@link Flow#UNKNOWN} until it says. */
    long initMillis() {
        return initMillis;
    }

    long memoryBytes() {
        return BASE_BYTES + templateBytes + options.memoryBytes() + rates.memoryBytes() + connections.memoryBytes();
    }
}
