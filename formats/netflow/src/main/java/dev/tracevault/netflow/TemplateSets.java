package dev.tracevault.netflow;

import dev.tracevault.model.Bytes;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads the sets that define and withdraw templates (RFC 3954, sections 5.2 and 6.1; RFC 7011, sections 3.4 and 8.1). */
final class TemplateSets {
    private final Exporters exporters;
    private final MessageHeader message;
    private final Session session;
    private final boolean options;

    TemplateSets(Exporters exporters, MessageHeader message, Session session, boolean options) {
        this.exporters = exporters;
        this.message = message;
        this.session = session;
        this.options = options;
    }

    /** Reads one set, and calls {@code defined} with the id and the template for each template that it defines. */
    void read(byte[] bytes, int start, int end, BiConsumer<Integer, Template> defined) {
        int at = start;
        while (end - at >= 4) {
            int id = Bytes.u16(bytes, at);
            if (Bytes.u16(bytes, at + 2) == 0 && (id == 0 || message.isIpfix())) {
                if (id != 0) { // Zeros are padding.
                    withdraw(id);
                }
                at += 4;
                continue;
            }
            Template template = id < ExportProtocol.FIRST_DATA_SET
                    ? null
                    : new TemplateReader(message.isIpfix(), options, bytes, at, end).read();
            if (template == null || template.minRecordBytes() == 0) {
                // The earlier template with this id is outdated, even though the new one cannot be read.
                define(id, null);
                SkipCause.BAD_TEMPLATE.count(message.source());
            } else {
                define(id, template);
                defined.accept(id, template);
            }
            if (template == null) {
                return;
            }
            at += template.definition().length;
        }
    }

    /** Withdraws a template. The id of the template set itself, 2 or 3, withdraws every template of that kind. */
    private void withdraw(int id) {
        if (!session.key.isFile()) {
            // Datagrams may be reordered, so one could withdraw its template's successor (RFC 7011, section 8.4).
            message.source().note("template withdrawals over UDP, which are ignored");
        } else if (id == (options ? 3 : 2)) {
            session.templates.ids(options).forEach(each -> define(each, null));
        } else {
            define(id, null);
        }
    }

    private void define(int id, @Nullable Template template) {
        session.templates.define(id, message.clockMicros(), template);
        if (session.key.sharesTemplates()) {
            Session shared = exporters.shared(message);
            shared.templates.define(id, message.clockMicros(), template);
            exporters.keepWithinBudget(shared, message.source());
        }
    }
}
