package dev.tracevault.collector.receive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.TooLongFrameException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SyslogFramesTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5, 1000})
    void theFramingMayChangeWithEveryMessage(int segmentBytes) {
        assertThat(frames("6 <1>a\nb5 <2>ü<3>c\n\n2025-03-09 d\0" + "12 e\n<4>f", segmentBytes))
                .containsExactly("<1>a\nb", "<2>ü", "<3>c", "2025-03-09 d", "12 e", "<4>f");
    }

    @Test
    void aLineOfDigitsIsNoLength() {
        assertThat(frames("12\n", 1)).containsExactly("12");
    }

    @ParameterizedTest
    @ValueSource(strings = {"9 <1>a", "9 ", "9", "262145 <1>a"})
    void aCountedMessageThatIsCutShortOrTooLongIsRefused(String stream) {
        assertThatThrownBy(() -> frames(stream, 1)).isInstanceOf(TooLongFrameException.class);
    }

    @Test
    void aLineHasTheSameLimit() {
        String longest = "a".repeat(SyslogFrames.MAX_MESSAGE_BYTES);

        assertThat(frames(longest + "\n", 1000)).containsExactly(longest);
        assertThatThrownBy(() -> frames(longest + "a\n", 1000)).isInstanceOf(TooLongFrameException.class);
    }

    private static List<String> frames(String stream, int segmentBytes) {
        byte[] bytes = stream.getBytes(UTF_8);
        EmbeddedChannel channel = new EmbeddedChannel(new SyslogFrames());
        for (int at = 0; at < bytes.length; at += segmentBytes) {
            channel.writeInbound(Unpooled.copiedBuffer(bytes, at, Math.min(segmentBytes, bytes.length - at)));
        }
        channel.finish();
        return channel.inboundMessages().stream()
                .map(message -> new String((byte[]) message, UTF_8))
                .toList();
    }
}
