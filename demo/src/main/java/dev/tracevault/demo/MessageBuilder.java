package dev.tracevault.demo;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.util.Random;

/** Builds a message in network byte order. */
final class MessageBuilder {
    private final ByteArrayOutputStream content = new ByteArrayOutputStream();

    MessageBuilder u8(int value) {
        content.write(value);
        return this;
    }

    MessageBuilder u16(int value) {
        return u8(value >> 8).u8(value);
    }

    MessageBuilder u32(int value) {
        return u16(value >> 16).u16(value);
    }

    MessageBuilder add(byte[] bytes) {
        content.writeBytes(bytes);
        return this;
    }

    MessageBuilder text(String text) {
        return add(text.getBytes(US_ASCII));
    }

    MessageBuilder random(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return add(bytes);
    }

    /** Adds a field after its length, which takes {@code lengthBytes}. */
    MessageBuilder sized(int lengthBytes, MessageBuilder field) {
        for (int shift = 8 * (lengthBytes - 1); shift >= 0; shift -= 8) {
            u8(field.content.size() >> shift);
        }
        return add(field.toArray());
    }

    byte[] toArray() {
        return content.toByteArray();
    }
}
