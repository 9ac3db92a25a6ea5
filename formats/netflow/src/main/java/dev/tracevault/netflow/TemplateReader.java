package dev.tracevault.netflow;

import dev.tracevault.model.Bytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads one template record, from its id on. */
final class TemplateReader {
    private static final int ENTERPRISE_BIT = 0x8000;
    private static final long REVERSE_ENTERPRISE = 29_305;

    // NetFlow v9's scope fields have their own numbers, separate from those of other fields.
    private static final int V9_INTERFACE_SCOPE = 2;
    private static final int V9_TEMPLATE_SCOPE = 5;

    private final boolean ipfix;
    private final boolean options;
    private final byte[] bytes;
    private final int start;
    private final int end;
    private int at;

    TemplateReader(boolean ipfix, boolean options, byte[] bytes, int start, int end) {
        this.ipfix = ipfix;
        this.options = options;
        this.bytes = bytes;
        this.start = start;
        this.at = start + 2;
        this.end = end;
    }

    /** Returns null if the template record is cut short. */
    @Nullable
    Template read() {
        int count = u16();
        if (!options) {
            return readFields(count, 0);
        }
        if (end - at < 2) {
            return null;
        }
        int second = u16();
        // IPFIX counts all fields, then the scopes. NetFlow v9 gives the scopes' bytes, then the other fields'.
        return ipfix ? readFields(count, 0) : readFields(count / 4 + second / 4, count / 4);
    }

    private @Nullable Template readFields(int count, int v9Scopes) {
        Template template = new Template(options);
        for (int index = 0; index < count; index++) {
            if (end - at < 4) {
                return null;
            }
            int elementId = u16();
            int length = u16();
            if (index < v9Scopes) {
                template.addField(v9Scope(elementId), length);
            } else if (!ipfix || elementId < ENTERPRISE_BIT) {
                template.addField(Element.of(elementId), length);
            } else if (end - at >= 4) {
                boolean reverse = Bytes.u32(bytes, at) == REVERSE_ENTERPRISE;
                at += 4;
                template.addField(reverse ? Element.of(Element.REVERSE + elementId - ENTERPRISE_BIT) : null, length);
            } else {
                return null;
            }
        }
        template.setDefinition(Arrays.copyOfRange(bytes, start, at));
        return template;
    }

    private static @Nullable Element v9Scope(int elementId) {
        return switch (elementId) {
            case V9_INTERFACE_SCOPE -> Element.IN_INTERFACE;
            case V9_TEMPLATE_SCOPE -> Element.TEMPLATE_ID;
            default -> null;
        };
    }

    private int u16() {
        at += 2;
        return Bytes.u16(bytes, at - 2);
    }
}
