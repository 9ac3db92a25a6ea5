package dev.tracevault.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.federation.Protocol;
import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.plan.Expression;
import dev.tracevault.federation.plan.Operator;
import dev.tracevault.federation.plan.Plan;
import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.query.QueryMessages;
import dev.tracevault.federation.routing.Zone;
import dev.tracevault.federation.store.Tuples;
import dev.tracevault.model.TracevaultException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What decodes must encode to as many bytes, or a peer that passed it on could overrun its neighbour's limit. */
class PeerMessagesTest extends FuzzTarget {
    private static final Map<Type, Object> SAMPLES = Map.of(
            boolean.class,
            true,
            int.class,
            0,
            Integer.class,
            0,
            long.class,
            1L,
            String.class,
            "é",
            Object.class,
            Tuples.of(null, true, 1L, 0.5, "a", Instant.EPOCH),
            Zone.class,
            new Zone(0, 1),
            Message.class,
            new QueryMessages.Stop(1),
            Relation.class,
            new Relation.Scan("t", List.of()),
            Expression.class,
            new Expression.Call(Operator.PLUS, List.of(new Expression.Field(0), new Expression.Constant(1L))));

    @Override
    void parse(byte[] input) {
        Message message;
        try {
            message = Protocol.WIRE.decode(ByteBuffer.wrap(input));
        } catch (TracevaultException refused) {
            return;
        }
        byte[] again = Protocol.WIRE.encode(message);
        assertThat(again.length).isEqualTo(input.length);
        assertThat(Protocol.WIRE.decode(ByteBuffer.wrap(again))).isEqualTo(message);
    }

    /** One for each type of message and each step of a plan, so a new type needs no new seed. */
    @Override
    List<byte[]> seeds() throws ReflectiveOperationException {
        List<byte[]> seeds = new ArrayList<>();
        for (Class<?> type : Protocol.TYPES) {
            Object sample = sampleOf(type);
            if (sample instanceof Message message) {
                seeds.add(Protocol.WIRE.encode(message));
            } else if (sample instanceof Relation step) {
                seeds.add(Protocol.WIRE.encode(
                        new QueryMessages.Start(1, Plan.of(step, List.of("a")), QueryMessages.Span.ALL, 1, "oslo")));
            }
        }
        return seeds;
    }

    private static Object sampleOf(Type type) throws ReflectiveOperationException {
        if (SAMPLES.containsKey(type)) {
            return SAMPLES.get(type);
        }
        if (type instanceof ParameterizedType list) {
            return List.of(sampleOf(list.getActualTypeArguments()[0]));
        }
        Class<?> plain = (Class<?>) type;
        if (plain.isEnum()) {
            return plain.getEnumConstants()[0];
        }
        List<Object> components = new ArrayList<>();
        for (RecordComponent component : plain.getRecordComponents()) {
            components.add(sampleOf(component.getGenericType()));
        }
        return plain.getDeclaredConstructors()[0].newInstance(components.toArray());
    }
}
