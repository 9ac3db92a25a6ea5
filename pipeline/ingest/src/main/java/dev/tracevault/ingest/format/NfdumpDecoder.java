package dev.tracevault.ingest.format;

import dev.tracevault.ingest.input.ContentStream;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.InputFinder;
import dev.tracevault.ingest.input.ReadAhead;
import dev.tracevault.ingest.nfdump.NfcapdFile;
import dev.tracevault.ingest.nfdump.NfdumpExport;
import dev.tracevault.model.Content;
import dev.tracevault.model.Micros;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.netflow.NfdumpFlows;
import dev.tracevault.netflow.SavedState;
import dev.tracevault.text.DateOrder;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/** Decodes one of nfdump's exports after another, and tells the user what it assumed of their times. */
final class NfdumpDecoder implements InputFormat.Decoder {
    private final NfdumpFlows flows;
    private final LocalTimes stated;
    private boolean isInUtc;
    private boolean sawLocalTime;
    private boolean sawAmbiguousDate;

    NfdumpDecoder(DecoderContext context) {
        this.stated = context.options().localTimes();
        this.flows = new NfdumpFlows(
                context.sinks().get().writer(Flows.TABLE),
                context.options().flows().samplingRates(),
                this::micros);
        context.savedState().get().forEach(flows::restore);
    }

    @Override
    public void read(Recognised input, Source source, Content content) {
        isInUtc = input.kind().equals(NfcapdFile.KIND);
        if (isInUtc) {
            NfcapdFile.read(input.input(), content, source, flows);
            return;
        }
        ReadAhead ahead = new ReadAhead(content, Input.HEAD_BYTES);
        try {
            NfdumpExport.of(new ContentStream(ahead.start()).readNBytes(Input.HEAD_BYTES))
                    .orElseThrow(() -> new IOException("it changed while it was being read"))
                    .read(ahead, source, flows);
        } catch (IOException e) {
            source.end(source.startOffset(), InputFinder.explain(e));
        }
        if (sawLocalTime && stated.zone() == null) {
            source.hint(
                    "nfdump prints local times without their zone, so they were taken as UTC; --zone says otherwise");
        }
        if (sawAmbiguousDate) {
            source.hint("a spreadsheet has respelled the dates so that day and month cannot be told apart; ingest"
                    + " the export as nfdump wrote it");
        }
    }

    @Override
    public boolean tiesInputs() {
        return flows.tiesInputs();
    }

    @Override
    public List<SavedState> finish() {
        return flows.saveChanged();
    }

    private long micros(String text) {
        ZoneId zone = isInUtc ? ZoneOffset.UTC : stated.zoneOrUtc();
        Instant time = DateOrder.DAY_FIRST.parse(text, zone);
        Instant other = DateOrder.mattersTo(text) ? DateOrder.MONTH_FIRST.parse(text, zone) : null;
        boolean ambiguous = time != null && other != null && !time.equals(other);
        sawAmbiguousDate |= ambiguous;
        Instant found = time == null ? other : time;
        if (found == null || ambiguous) {
            throw new IllegalArgumentException();
        }
        sawLocalTime |= !isInUtc;
        return Micros.of(found);
    }
}
