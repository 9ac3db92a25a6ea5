package dev.tracevault.netflow.internal;

import dev.tracevault.model.internal.Bytes;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Reads the sets that define and withdraw templates (RFC 3954, sections 5.2 and 6.1; RFC 7011, sections 3.4 and 8.1). */
final class TemplateSets {
    private static final int ENTERPRISE_BIT = 0x8000;
    private static final long REVERSE_ENTERPRISE = 29_305;

    // NetFlow v9 numbers its scopes apart from its other fields.
    private static final int V9_INTERFACE_SCOPE = 2;
    private static final int V9_TEMPLATE_SCOPE = 5;

    private final Message message;
    private final Session session;
    private final boolean options;
    private final byte[] bytes;
    private final int end;
    private int at;

    TemplateSets(Message message, Session session, boolean options, byte[] bytes, int start, int end) {
        this.message = message;
        this.session = session;
        this.options = options;
        this.bytes = bytes;
        this.at = start;
        this.end = end;
    }

    /** Tells {@code defined} the id of each template that the session has gained. */
    void read(IntConsumer defined) {
        while (end - at >= 4) {
            int start = at;
            int id = u16();
            int count = u16();
            if (id == 0 && count == 0) {
                continue; // Padding.
            }
            if (message.isIpfix() && count == 0) {
                withdraw(id);
                continue;
            }
            Template template = id < ExportProtocol.FIRST_DATA_SET ? null : readTemplate(count);
            // Whatever had this id before is outdated, even if its successor cannot be read.
            session.withdraw(id);
            if (template == null || template.minRecordBytes() == 0) {
                Loss.BAD_TEMPLATE.count(message.source());
            } else {
                template.definition =
                        Restated.of(message, (message.isIpfix() ? 2 : 0) + (options ? 1 : 0), bytes, start, at);
                session.define(id, template);
                defined.accept(id);
            }
            if (template == null) {
                return;
            }
        }
    }

    /** The set's own id stands for every template of its kind. */
    private void withdraw(int id) {
        if (session.key.sender().address() != null) {
            // Datagrams may be reordered, so one could withdraw its template's successor (RFC 7011, section 8.4).
            message.source().note("template withdrawals over UDP, which are ignored");
        } else if (id == (options ? 3 : 2)) {
            session.withdrawAll(options);
        } else {
            session.withdraw(id);
        }
    }

    private @Nullable Template readTemplate(int count) {
        if (!options) {
            return readFields(count, 0);
        }
        if (end - at < 2) {
            return null;
        }
        int second = u16();
        // IPFIX counts all fields, then the scopes. NetFlow v9 gives the scopes' bytes, then the other fields'.
        return message.isIpfix() ? readFields(count, 0) : readFields(count / 4 + second / 4, count / 4);
    }

    private @Nullable Template readFields(int count, int v9Scopes) {
        Template template = new Template(options);
        for (int index = 0; index < count; index++) {
            if (end - at < 4) {
                return null;
            }
            int number = u16();
            int length = u16();
            if (index < v9Scopes) {
                template.addField(v9Scope(number), length);
            } else if (!message.isIpfix() || number < ENTERPRISE_BIT) {
                template.addField(Element.of(number), length);
            } else if (end - at >= 4) {
                boolean reverse = Bytes.u32(bytes, at) == REVERSE_ENTERPRISE;
                at += 4;
                template.addField(reverse ? Element.of(Element.REVERSE + number - ENTERPRISE_BIT) : null, length);
            } else {
                return null;
            }
        }
        return template;
    }

    private static @Nullable Element v9Scope(int number) {
        return switch (number) {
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
