package dev.tracevault.netflow;

import dev.tracevault.model.Source;
import java.util.Arrays;

/**
 * The records of one set, undecoded.
 *
 * @param cut whether the set's end is missing; that has already been counted for its message
 */
@SuppressWarnings("ArrayRecordComponent") // A view that is never compared.
record DataSet(MessageHeader message, int templateId, byte[] bytes, int start, int end, boolean cut) {
    Source source() {
        return message.source();
    }

    /** A copy that outlives the datagram. */
    DataSet detach() {
        return new DataSet(message, templateId, Arrays.copyOfRange(bytes, start, end), 0, end - start, cut);
    }

    DataRecords records(Template template) {
        return new DataRecords(template, bytes, start, end);
    }

    int countRecords(Template template) {
        if (template.runs() == 1) {
            return (end - start) / template.minRecordBytes();
        }
        DataRecords records = records(template);
        int count = 0;
        while (records.advance()) {
            count++;
        }
        return count;
    }

    /** Whether the template divides the set into whole records. */
    boolean fits(Template template) {
        DataRecords records = records(template);
        boolean any = false;
        while (records.advance()) {
            any = true;
        }
        return any && (cut || !records.endsInsideRecord());
    }
}
