package dev.tracevault.vault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.vault.file.OrcFormat;
import org.apache.orc.OrcUtils;
import org.junit.jupiter.api.Test;

class OrcFormatTest {
    @Test
    void orcFindsTheColumnsThatGetNoDictionary() {
        boolean[] directById = OrcUtils.includeColumns(
                OrcFormat.columnsWithoutDictionary(Flows.TABLE), OrcFormat.schemaOf(Flows.TABLE.columns()));
        assertThat(directById[Flows.SRC_IP.index() + 1]).isTrue();
        assertThat(directById[Table.SENSOR.index() + 1]).isFalse();
    }
}
