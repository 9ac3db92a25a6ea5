package dev.tracevault.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ResultTableTest {
    @Test
    void comparesMediansPerByte() {
        Map<Contender, List<Measurement>> results = new LinkedHashMap<>();
        results.put(
                new Contender("quick", List.of(), 2_000_000_000).computing("Flows"), List.of(run(9), run(1), run(2)));
        results.put(new Contender("slow", List.of(), 200_000_000), List.of(run(4), run(6)));

        assertThat(ResultTable.markdown(
                                List.of(results, Map.of(new Contender("once", List.of(), 0), List.of(run(3)))),
                                List.of("argus"))
                        .lines())
                .contains(
                        "| **quick** | Flows | 2.00 (1.00-9.00) |  | 1000 | 90 | 1.00× |",
                        "| slow | The same | 5.00 (4.00-6.00) |  | 40 | 60 | 25.00× |",
                        "| **once** | The same | 3.00 |  |  | 30 | 1.00× |",
                        "Not installed: argus.");
    }

    private static Measurement run(double seconds) {
        return new Measurement(seconds, Double.NaN, seconds * 1e7);
    }
}
