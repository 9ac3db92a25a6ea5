package dev.tracevault.netflow;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One session's templates, by id and by time. */
final class Templates {
    private static final int VERSION_BYTES = 100;

    /** Returned for ids that were never defined. It always stays empty. */
    private static final AnnouncedValues<Template> UNDEFINED = new AnnouncedValues<>();

    private final Map<Integer, AnnouncedValues<Template>> byId = new TreeMap<>();
    private final Set<Integer> flowIds = new HashSet<>();
    private final Set<Integer> optionsIds = new HashSet<>();
    private long bytes;

    AnnouncedValues<Template> of(int id) {
        return byId.getOrDefault(id, UNDEFINED);
    }

    /** A null template withdraws the id. */
    void define(int id, long micros, @Nullable Template template) {
        AnnouncedValues<Template> announced =
                template == null ? byId.get(id) : byId.computeIfAbsent(id, unused -> new AnnouncedValues<>());
        if (announced != null) {
            bytes -= memoryBytesOf(announced);
            announced.put(micros, template);
            bytes += memoryBytesOf(announced);
        }
        flowIds.remove(id);
        optionsIds.remove(id);
        if (template != null) {
            (template.isOptions() ? optionsIds : flowIds).add(id);
        }
    }

    /** The ids of the options templates, or of the flow templates, that have not been withdrawn. */
    List<Integer> ids(boolean options) {
        return List.copyOf(options ? optionsIds : flowIds);
    }

    void save(StateCodec out) {
        byId.forEach((id, announced) -> announced.versions().forEach(version -> {
            Template template = version.value();
            byte[] definition = template == null ? new byte[0] : template.definition();
            out.entry(StateCodec.TEMPLATE, version)
                    .putChar((char) id.intValue())
                    .put((byte) (template != null && template.isOptions() ? 1 : 0))
                    .putChar((char) definition.length)
                    .put(definition);
        }));
    }

    void restore(ByteBuffer in, boolean ipfix) {
        long firstMicros = in.getLong();
        long lastMicros = in.getLong();
        int id = in.getChar();
        boolean options = in.get() != 0;
        byte[] definition = new byte[in.getChar()];
        in.get(definition);
        Template template = definition.length == 0
                ? null
                : new TemplateReader(ipfix, options, definition, 0, definition.length).read();
        define(id, firstMicros, template);
        define(id, lastMicros, template);
    }

    long memoryBytes() {
        return bytes;
    }

    private static long memoryBytesOf(AnnouncedValues<Template> announced) {
        long sum = 0;
        for (AnnouncedValues.Version<Template> version : announced.versions()) {
            Template template = version.value();
            sum += VERSION_BYTES + (template == null ? 0 : template.memoryBytes());
        }
        return sum;
    }
}
