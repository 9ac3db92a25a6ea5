package dev.tracevault.federation.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tracevault.model.Micros;
import dev.tracevault.model.TracevaultException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a message as its record's components, in order. Decoding builds only the listed types and the records that
 * they contain. The layout is in docs/internals/formats.md.
 */
public final class Wire {
    public static final int VERSION = 3;
    public static final int MAX_BYTES = 16 << 20;

    private static final int MAX_DEPTH = 200;
    private static final char REPLACEMENT_CHARACTER = 0xFFFD;

    /** Limits the list items in a message, because an item can take one byte on the wire and far more in memory. */
    private static final int MAX_VALUES = 2 << 20;

    /** The types of a row's values, by tag. */
    private static final List<Class<?>> VALUE_TYPES =
            List.of(Void.class, Boolean.class, Long.class, Double.class, String.class, Instant.class, List.class);

    private interface Writer {
        void write(@Nullable Object value, Sink out) throws ReflectiveOperationException;
    }

    private interface Reader {
        @Nullable
        Object read(Source in) throws ReflectiveOperationException;
    }

    private record Codec(Writer writer, Reader reader) {}

    private final List<Class<?>> listed;
    private final Map<Class<?>, Integer> tags = new HashMap<>();
    private final List<Codec> listedCodecs;
    private final List<Codec> valueCodecs;

    /** A type's position in the list is its tag, so new types must be added at the end. */
    public Wire(List<Class<?>> listed) {
        this.listed = listed;
        listed.forEach(type -> tags.put(type, tags.size()));
        this.listedCodecs = listed.stream().map(this::codecOf).toList();
        this.valueCodecs = VALUE_TYPES.stream()
                .map(type -> type == List.class ? listOf(codecOf(Object.class)) : codecOf(type))
                .toList();
    }

    public byte[] encode(Message message) {
        Sink out = new Sink(ByteBuffer.allocate(sizeOf(message)));
        write(message, out);
        return requireNonNull(out.bytes).array();
    }

    public int sizeOf(Message message) {
        Sink counter = new Sink(null);
        write(message, counter);
        return counter.size;
    }

    /** Throws {@link TracevaultException} for anything but one whole message of this version. */
    public Message decode(ByteBuffer bytes) {
        try {
            int version = bytes.get();
            if (version != VERSION) {
                throw new TracevaultException(
                        "it speaks version " + version + " of the protocol, and this is version " + VERSION);
            }
            if (readListed(new Source(bytes), Message.class) instanceof Message message && !bytes.hasRemaining()) {
                return message;
            }
            throw new IllegalArgumentException();
        } catch (ReflectiveOperationException
                | BufferUnderflowException
                | IndexOutOfBoundsException
                | IllegalArgumentException e) {
            throw new TracevaultException("it sent a malformed message", e);
        }
    }

    private void write(Message message, Sink out) {
        try {
            out.number(VERSION, Byte.BYTES);
            writeListed(message, out);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private void writeListed(@Nullable Object value, Sink out) throws ReflectiveOperationException {
        int tag = requireNonNull(tags.get(requireNonNull(value).getClass()), value.getClass()::getName);
        out.number(tag, Byte.BYTES);
        listedCodecs.get(tag).writer().write(value, out);
    }

    private @Nullable Object readListed(Source in, Class<?> expected) throws ReflectiveOperationException {
        int tag = in.bytes.get();
        if (!expected.isAssignableFrom(listed.get(tag))) {
            throw new IllegalArgumentException();
        }
        return in.nested(listedCodecs.get(tag));
    }

    @SuppressWarnings("EnumOrdinal") // A test holds each constant to its place.
    private Codec codecOf(Type type) {
        if (type instanceof ParameterizedType list) {
            return listOf(codecOf(list.getActualTypeArguments()[0]));
        }
        Class<?> plain = (Class<?>) type;
        if (plain.isRecord()) {
            return recordOf(plain);
        }
        if (plain.isEnum()) {
            Object[] constants = plain.getEnumConstants();
            return new Codec(
                    (value, out) -> out.number(((Enum<?>) requireNonNull(value)).ordinal(), Byte.BYTES),
                    in -> constants[in.bytes.get()]);
        }
        if (plain.isInterface()) {
            return new Codec(this::writeListed, in -> readListed(in, plain));
        }
        return switch (plain.getSimpleName()) {
            case "Void" -> new Codec((value, out) -> {}, in -> null);
            case "boolean", "Boolean" ->
                new Codec(
                        (value, out) -> out.number((Boolean) requireNonNull(value) ? 1 : 0, Byte.BYTES),
                        in -> in.bytes.get() != 0);
            case "int", "Integer" ->
                new Codec(
                        (value, out) -> out.number((Integer) requireNonNull(value), Integer.BYTES),
                        in -> in.bytes.getInt());
            case "long", "Long" ->
                new Codec(
                        (value, out) -> out.number((Long) requireNonNull(value), Long.BYTES), in -> in.bytes.getLong());
            case "Double" ->
                new Codec(
                        (value, out) -> out.number(Double.doubleToLongBits((Double) requireNonNull(value)), Long.BYTES),
                        in -> in.bytes.getDouble());
            case "Instant" ->
                new Codec(
                        (value, out) -> out.number(Micros.of((Instant) requireNonNull(value)), Long.BYTES),
                        in -> Micros.toInstant(in.bytes.getLong()));
            case "String" -> new Codec((value, out) -> out.text((String) requireNonNull(value)), Source::text);
            case "Object" -> new Codec(this::writeValue, in -> in.nested(valueCodecs.get(in.bytes.get())));
            default -> throw new IllegalArgumentException("cannot send a " + plain);
        };
    }

    private void writeValue(@Nullable Object value, Sink out) throws ReflectiveOperationException {
        int tag =
                VALUE_TYPES.indexOf(value == null ? Void.class : value instanceof List ? List.class : value.getClass());
        out.number(tag, Byte.BYTES);
        valueCodecs.get(tag).writer().write(value, out);
    }

    private static Codec listOf(Codec item) {
        return new Codec(
                (value, out) -> {
                    List<?> items = (List<?>) requireNonNull(value);
                    out.number(items.size(), Integer.BYTES);
                    for (Object one : items) {
                        item.writer().write(one, out);
                    }
                },
                in -> {
                    @Nullable Object[] items = new Object[in.count()];
                    for (int index = 0; index < items.length; index++) {
                        items[index] = item.reader().read(in);
                    }
                    return Arrays.asList(items);
                });
    }

    private Codec recordOf(Class<?> type) {
        RecordComponent[] components = type.getRecordComponents();
        Method[] accessors =
                Stream.of(components).map(RecordComponent::getAccessor).toArray(Method[]::new);
        Codec[] codecs = Stream.of(components)
                .map(component -> codecOf(component.getGenericType()))
                .toArray(Codec[]::new);
        Constructor<?> constructor = type.getDeclaredConstructors()[0];
        return new Codec(
                (value, out) -> {
                    for (int index = 0; index < codecs.length; index++) {
                        codecs[index].writer().write(accessors[index].invoke(value), out);
                    }
                },
                in -> {
                    @Nullable Object[] values = new Object[codecs.length];
                    for (int index = 0; index < codecs.length; index++) {
                        values[index] = codecs[index].reader().read(in);
                    }
                    return constructor.newInstance(values);
                });
    }

    /** Receives encoded bytes. Without a buffer, it only counts them. */
    private static final class Sink {
        private final @Nullable ByteBuffer bytes;
        private int size;

        Sink(@Nullable ByteBuffer bytes) {
            this.bytes = bytes;
        }

        void number(long value, int width) {
            size += width;
            for (int shift = Byte.SIZE * (width - 1); bytes != null && shift >= 0; shift -= Byte.SIZE) {
                bytes.put((byte) (value >> shift));
            }
        }

        void text(String text) {
            byte[] utf8 = text.getBytes(UTF_8);
            number(utf8.length, Integer.BYTES);
            size += utf8.length;
            if (bytes != null) {
                bytes.put(utf8);
            }
        }
    }

    private static final class Source {
        private final ByteBuffer bytes;
        private int depth;
        private int values;

        Source(ByteBuffer bytes) {
            this.bytes = bytes;
        }

        int count() {
            int count = length();
            values += count;
            if (values > MAX_VALUES) {
                throw new IllegalArgumentException();
            }
            return count;
        }

        String text() {
            byte[] utf8 = new byte[length()];
            bytes.get(utf8);
            String text = new String(utf8, UTF_8);
            // Refuse malformed UTF-8: each bad byte would be encoded again as three, which could make the message too
            // large to forward.
            if (text.indexOf(REPLACEMENT_CHARACTER) >= 0 && !Arrays.equals(text.getBytes(UTF_8), utf8)) {
                throw new IllegalArgumentException();
            }
            return text;
        }

        @Nullable
        Object nested(Codec codec) throws ReflectiveOperationException {
            if (++depth > MAX_DEPTH) {
                throw new IllegalArgumentException();
            }
            Object value = codec.reader().read(this);
            depth--;
            return value;
        }

        private int length() {
            return Objects.checkIndex(bytes.getInt(), bytes.remaining() + 1);
        }
    }
}
