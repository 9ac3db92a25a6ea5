package dev.tracevault.federation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.plan.Expression;
import dev.tracevault.federation.plan.Operator;
import dev.tracevault.federation.plan.Plan;
import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.query.QueryMessages;
import dev.tracevault.federation.routing.CanMessages;
import dev.tracevault.federation.routing.KeyRange;
import dev.tracevault.federation.store.Tuples;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WireTest {
    private static final Message ROWS =
            new QueryMessages.Results(-1, List.of(Tuples.of(null, true, 1L, 0.5, "é", Instant.EPOCH, List.of(2L))));

    @Test
    void aMessageHasTheDocumentedBytes() {
        byte[] bytes = Protocol.WIRE.encode(ROWS);

        assertThat(HexFormat.of().formatHex(bytes))
                .isEqualTo("030f" + "ffffffffffffffff" + "00000001" + "00000007" + "00" + "0101" + "020000000000000001"
                        + "033fe0000000000000" + "0400000002c3a9" + "050000000000000000"
                        + "0600000001020000000000000002");
        assertThat(Protocol.WIRE.decode(ByteBuffer.wrap(bytes))).isEqualTo(ROWS);
    }

    /** A message's layout is its record's, so changing a record would change the protocol. */
    @Test
    void theLayoutOfVersionThreeIsUnchanged() throws IOException {
        assertThat(Protocol.TYPES.stream().map(WireTest::layoutOf))
                .startsWith(new String(
                                WireTest.class
                                        .getResourceAsStream("protocol-3.txt")
                                        .readAllBytes(),
                                UTF_8)
                        .split("\n"));
    }

    @Test
    void damageIsRefusedAndNothingElseGoesWrong() {
        Expression deep = new Expression.Constant(1L);
        for (int depth = 0; depth < 300; depth++) {
            deep = new Expression.Call(Operator.NOT, List.of(deep));
        }
        Relation scan = new Relation.Scan("t", List.of(new Relation.Attribute("a", ColumnType.TEXT)));
        Function<Expression, byte[]> query = condition -> Protocol.WIRE.encode(new QueryMessages.Start(
                1, Plan.of(new Relation.Filter(scan, condition), List.of("a")), QueryMessages.Span.ALL, 1, "oslo"));
        assertThat(refusalOf(query.apply(deep))).contains("malformed");
        assertThat(refusalOf(new byte[] {1, 0})).contains("version 1");

        byte[] whole = query.apply(new Expression.Field(0));
        Random random = new Random(1);
        for (int position = 0; position < whole.length; position++) {
            assertThat(refusalOf(Arrays.copyOf(whole, position))).isNotEmpty();
            byte[] changed = whole.clone();
            changed[position] = (byte) random.nextInt();
            assertThat(refusalOf(changed)).matches("|.*(malformed|version).*");
        }
    }

    @Test
    void textMustBeUtf8() {
        byte[] bytes = Protocol.WIRE.encode(new QueryMessages.Failure(1, Character.toString(0xFFFD)));
        assertThat(refusalOf(bytes)).isEmpty();
        bytes[bytes.length - 1] = (byte) 0xFF;
        assertThat(refusalOf(bytes)).contains("malformed");
    }

    @Test
    void keysLieInTheKeySpaceAndHopsAreNotNegative() {
        byte[] routed = Protocol.WIRE.encode(new CanMessages.Routed(0, 0, Contact.at("a"), new CanMessages.Join()));
        assertThat(refusalOf(routed)).isEmpty();
        assertThat(refusalOf(ByteBuffer.wrap(routed.clone())
                        .putLong(2, KeyRange.KEYS)
                        .array()))
                .contains("malformed");
        assertThat(refusalOf(ByteBuffer.wrap(routed.clone()).putInt(10, -1).array()))
                .contains("malformed");

        byte[] progress =
                Protocol.WIRE.encode(new QueryMessages.Progress(1, 0, List.of(new KeyRange(0, 1)), 0, List.of()));
        assertThat(refusalOf(progress)).isEmpty();
        assertThat(refusalOf(ByteBuffer.wrap(progress).putLong(18, 2).array())).contains("malformed");
    }

    private static String refusalOf(byte[] bytes) {
        try {
            Protocol.WIRE.decode(ByteBuffer.wrap(bytes));
            return "";
        } catch (TracevaultException e) {
            return e.getMessage();
        }
    }

    static String layoutOf(Type type) {
        if (type instanceof ParameterizedType list) {
            return "[" + layoutOf(list.getActualTypeArguments()[0]) + "]";
        }
        Class<?> plain = (Class<?>) type;
        if (plain.isEnum()) {
            return Stream.of(plain.getEnumConstants())
                    .map(constant -> ((Enum<?>) constant).name())
                    .collect(Collectors.joining("|"));
        }
        return plain.getSimpleName()
                + (plain.isRecord()
                        ? Stream.of(plain.getRecordComponents())
                                .map(part -> part.getName() + ": " + layoutOf(part.getGenericType()))
                                .collect(Collectors.joining(", ", "(", ")"))
                        : "");
    }
}
