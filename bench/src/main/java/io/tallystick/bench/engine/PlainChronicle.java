package io.tallystick.bench.engine;

import static java.util.Objects.requireNonNull;

import io.tallystick.bench.load.Operations;
import net.openhft.chronicle.map.ChronicleMap;

/** A Chronicle Map in memory, sized in advance for the inserts of D, with no checksums. It keeps no order, so it cannot scan. */
public final class PlainChronicle implements Store {
    private final ChronicleMap<Long, Long> map;

    public PlainChronicle(int records) {
        System.setProperty("chronicle.analytics.disable", "true");
        map = ChronicleMap.of(Long.class, Long.class)
                .entries(records + records / 4 + 500_000L)
                .maxBloatFactor(4)
                .checksumEntries(false)
                .putReturnsNull(true)
                .create();
    }

    @Override
    public void submit(Operations batch) {
        for (int i = 0; i < batch.size(); i++) {
            if (batch.kind(i) == Operations.GET) {
                requireNonNull(map.get(batch.key(i)));
            } else {
                map.put(batch.key(i), batch.value());
            }
        }
    }

    @Override
    public void close() {
        map.close();
    }
}
