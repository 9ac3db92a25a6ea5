package dev.tracevault.ingest.format;

import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.nfdump.NfcapdFile;
import dev.tracevault.ingest.nfdump.NfdumpExport;
import java.io.IOException;
import java.util.Optional;

/** The CSV and JSON that nfdump exports, and nfcapd's binary files. */
public final class NfdumpFormat implements InputFormat {
    private static final long serialVersionUID = 1;

    @Override
    public Optional<Recognised> recognise(Input input, DecodingOptions options) throws IOException {
        if (NfcapdFile.matches(input.head())) {
            return Optional.of(new Recognised(input, this, NfcapdFile.KIND, NfcapdFile.startMicros(input.head())));
        }
        Optional<NfdumpExport> export = NfdumpExport.of(input.head());
        return export.isEmpty()
                ? Optional.empty()
                : Optional.of(new Recognised(
                        input, this, export.get().kind(), export.get().startMicros()));
    }

    @Override
    public int version() {
        return 2;
    }

    @Override
    public Decoder newDecoder(DecoderContext context) {
        return new NfdumpDecoder(context);
    }
}
