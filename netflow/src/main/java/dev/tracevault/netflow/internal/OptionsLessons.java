package dev.tracevault.netflow.internal;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.internal.Hashes;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The latest options sets that taught a session something. Each keeps the template that it was read with, since that
 * may be redefined, and replaces an earlier set that told the same things of the same scopes.
 */
final class OptionsLessons {
    private static final int MAX_BYTES = 1 << 20;
    private static final int OVERHEAD_BYTES = 300;

    private record Lesson(Export template, Export data) {
        long memoryBytes() {
            return (long) OVERHEAD_BYTES + template.length() + data.length();
        }
    }

    private final Map<Long, Lesson> oldestFirst = new LinkedHashMap<>();
    private long bytes;

    void add(DataSet set, Template template) {
        long subject = subjectOf(set.records(template));
        Lesson lesson = new Lesson(requireNonNull(template.definition), Restated.of(set));
        Lesson outdated = oldestFirst.remove(subject);
        oldestFirst.put(subject, lesson);
        bytes += lesson.memoryBytes() - (outdated == null ? 0 : outdated.memoryBytes());
        for (Iterator<Lesson> oldest = oldestFirst.values().iterator(); bytes > MAX_BYTES; oldest.remove()) {
            bytes -= oldest.next().memoryBytes();
        }
    }

    Stream<Export> exports() {
        return oldestFirst.values().stream().flatMap(lesson -> Stream.of(lesson.template(), lesson.data()));
    }

    long memoryBytes() {
        return bytes;
    }

    private static long subjectOf(DataRecords record) {
        long hash = 0;
        while (record.advance()) {
            hash = Hashes.mix(hash + record.number(Element.OBSERVATION_DOMAIN));
            hash = Hashes.mix(hash + record.number(Element.SAMPLER_ID, Element.SELECTOR_ID));
            hash = Hashes.mix(hash + record.number(Element.IN_INTERFACE));
            hash = Hashes.mix(hash + record.number(Element.TEMPLATE_ID));
            hash = Hashes.mix(hash + (SamplingRates.statedIn(record) > 0 ? 1 : 0));
            hash = Hashes.mix(hash + (record.number(Element.SYSTEM_INIT_MILLIS) > 0 ? 1 : 0));
        }
        return hash;
    }
}
