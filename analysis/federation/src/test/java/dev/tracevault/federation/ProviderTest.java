package dev.tracevault.federation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.routing.Can;
import dev.tracevault.federation.routing.Routing;
import dev.tracevault.federation.sim.SimulatedNetwork;
import dev.tracevault.federation.store.Item;
import dev.tracevault.federation.store.MemoryStorage;
import dev.tracevault.federation.store.Provider;
import dev.tracevault.federation.store.Requests;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ProviderTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final SimulatedNetwork network = new SimulatedNetwork(1);
    private final List<Provider> providers = new ArrayList<>();
    private final List<Routing> routings = new ArrayList<>();

    @Test
    void itemsFollowTheirKeysAndLastOnlyWhileTheyAreRenewed() {
        addPeer(1 << 20);
        Requests requests = providers.get(0).requests(() -> {});
        List<Item> items = LongStream.range(0, 100)
                .mapToObj(number -> new Item("n", List.of(number % 50), number, List.of(number)))
                .toList();
        items.forEach(item -> requests.put(item, MINUTE));
        for (int peer = 1; peer < 8; peer++) {
            addPeer(1 << 20);
        }
        routings.get(1).leave();
        network.runFor(Duration.ofSeconds(10));
        assertThat(fetch(7)).containsExactlyInAnyOrder(List.of(7L), List.of(57L));
        assertThat(providers.stream().flatMap(provider -> provider.lscan("n")))
                .containsExactlyInAnyOrderElementsOf(items);
        assertThat(providers.get(1).lscan("n")).isEmpty();

        Requests renewals = providers.get(2).requests(() -> {});
        renewals.renew(items.get(7), MINUTE.multipliedBy(2));
        renewals.renew(new Item("n", List.of(7L), 1000, List.of("lost before")), MINUTE.multipliedBy(2));
        network.runFor(MINUTE);
        assertThat(fetch(7)).containsExactlyInAnyOrder(List.of(7L), List.of("lost before"));
        assertThat(fetch(8)).isEmpty();
    }

    @Test
    void aFullPeerSaysSo() {
        addPeer(1000);
        Requests requests = providers.get(0).requests(() -> {});
        LongStream.range(0, 10).forEach(number -> requests.put(new Item("n", List.of(number), 0, List.of()), MINUTE));
        network.runFor(Duration.ofSeconds(1));

        assertThat(requests.failures()).singleElement().asString().contains("no room");
        assertThat(providers.get(0).lscan("n")).hasSize(3);
    }

    private void addPeer(long bytes) {
        Network host = network.addHost();
        Routing routing = new Can(host, 2);
        Provider provider = new Provider(host, routing, new MemoryStorage(bytes));
        provider.start();
        routing.join(providers.isEmpty() ? List.of() : List.of(Contact.at("n0")));
        providers.add(provider);
        routings.add(routing);
        network.runFor(Duration.ofSeconds(2));
    }

    private List<List<Object>> fetch(long resource) {
        List<List<Object>> values = new ArrayList<>();
        providers.get(3).requests(() -> {}).get("n", List.of(resource), values::addAll);
        network.runFor(Duration.ofSeconds(2));
        return values;
    }
}
