package dev.tracevault.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ProgressMeterTest {
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void barAppearsOnStandardErrorAndIsErasedAtTheEnd() throws InterruptedException {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Console.Terminal terminal = new Console.Terminal(false, false, true, 80);
        Console console =
                Console.of(InputStream.nullInputStream(), OutputStream.nullOutputStream(), err, terminal, Map.of());

        ProgressMeter meter = ProgressMeter.ofFraction(console, "Querying", () -> 0.25);
        while (!err.toString(UTF_8).contains("25%")) {
            Thread.sleep(20);
        }
        meter.close();

        assertThat(err.toString(UTF_8)).startsWith("\rQuerying").endsWith("\r\033[K");
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void barShowsItsRateAndStaysOffAQuestion() throws InterruptedException {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Console.Terminal terminal = new Console.Terminal(false, false, true, 80);
        Console console =
                Console.of(InputStream.nullInputStream(), OutputStream.nullOutputStream(), err, terminal, Map.of());

        try (ProgressMeter meter = ProgressMeter.ofBytes(console, "Sealing", () -> new ProgressMeter.Reading(1, 4))) {
            while (!err.toString(UTF_8).contains("B/s")) {
                Thread.sleep(20);
            }
            String drawn = ProgressMeter.hiddenDuring(console, () -> {
                err.reset();
                return new CompletableFuture<String>()
                        .completeOnTimeout("", 700, TimeUnit.MILLISECONDS)
                        .thenApply(answer -> err.toString(UTF_8))
                        .join();
            });
            assertThat(drawn).isEmpty();
        }
    }
}
