package dev.tracevault.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NfcapdFileTest {
    /** What nfcapd 1.7.1 wrote, with LZ4, for a request through NAT and its reply. */
    private static final byte[] FILE = HexFormat.of().parseHex("""
            0ca5020000010701c82e366b000000000300010000000000f400000000000000000000000100000004000000c0000000
            03000000660700200009000100400100007f0e0030020001070062000b006800051800f20c0902000c001458a8c00971
            00cb01003400e01e21939b010000f045080091a3c3a6cba2010000143a00400000d0070600800000b4c3bb0106001800
            600c00c96433c64000b01600080048eebb010c00086a001c7f6800002400002c000f680009122ca3003000801a5e0060
            0000bb0148ee0a0000680000400000ac0000680044bb01b4c36800300800207000010400000200034300900002000000
            00000000020000004900000003000000f200018009006e6f6e6500028094000200010031502206090021400107000518
            000f0200050430000f0200050448000f020005a2e01e21939b010000f0450800800000000000000000
            """.replace("\n", ""));

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCutFileIsReportedAndAWholeOneIsStoredOnce(boolean piped) throws IOException {
        Outside.program("nfdump");
        ExportIngest vault = new ExportIngest(folder, 1, false);
        byte[] cut = Arrays.copyOf(FILE, 60);

        assertThat((piped ? vault.pipe(cut) : vault.ingest(cut)).problems())
                .singleElement()
                .asString()
                .contains("nfdump could not read");
        assertThat((piped ? vault.pipe(FILE) : vault.ingest(FILE)).problems()).isEmpty();
        assertThat(vault.ingest(FILE).status()).isEqualTo(InputReport.Status.ALREADY_INGESTED);
        assertThat(vault.select(Flows.END_TS, Flows.BYTES, Flows.NAT_SRC_IP, Flows.NAT_DST_IP, Flows.NAT_DST_PORT))
                .containsExactly(
                        "1767699990000000 2000 198.51.100.201 null null",
                        "1767699990000000 400000 null 192.168.88.20 50100");
    }
}
