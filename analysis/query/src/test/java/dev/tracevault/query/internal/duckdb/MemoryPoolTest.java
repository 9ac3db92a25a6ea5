package dev.tracevault.query.internal.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class MemoryPoolTest {
    private static final long MIB = 1 << 20;

    @Test
    void databasesNeverHoldMoreThanThePoolTogether() {
        MemoryPool pool = new MemoryPool(100, Duration.ZERO);
        MemoryPool.Reservation first = pool.reserve(60 * MIB);
        assertThatThrownBy(() -> pool.reserve(60 * MIB)).hasMessageContaining("--memory");

        first.close();
        first.close();
        assertThat(pool.reserve(500 * MIB).bytes()).isEqualTo(100 * MIB);
        assertThatThrownBy(() -> pool.reserve(MIB)).hasMessageContaining("--memory");
    }
}
