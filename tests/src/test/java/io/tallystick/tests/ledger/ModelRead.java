package io.tallystick.tests.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.View;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** One call on a {@link View}, whose answer can be compared with a model's entries. */
public record ModelRead(Kind kind, ModelRange range, int limit) {
    /** The calls that a view has. */
    public enum Kind {
        GET,
        SCAN,
        REVERSE_SCAN,
        COUNT
    }

    /** What the store said. */
    public record Answer(ModelRead read, Result<?> result) {
        /** {@code state} has the keys that were present at the view's moment. */
        public void check(NavigableMap<String, ModelEntry> state, Object moment) {
            List<ModelEntry> expected = (read.kind == Kind.REVERSE_SCAN ? state.descendingMap() : state)
                    .values().stream()
                            .filter(entry -> read.range.contains(entry.key()))
                            .toList();
            if (result.value() instanceof Scan scan) {
                int shown = Math.min(read.limit, expected.size());
                assertThat(scan.entries().stream().map(ModelEntry::of).toList())
                        .as("%s at %s", read, moment)
                        .isEqualTo(expected.subList(0, shown));
                Optional<ModelRange> rest = scan.rest().map(ModelRange::of);
                assertThat(expected.stream()
                                .filter(entry -> rest.isPresent() && rest.get().contains(entry.key()))
                                .toList())
                        .as("the rest of %s at %s", read, moment)
                        .isEqualTo(expected.subList(shown, expected.size()));
            } else if (result.value() instanceof Optional<?> found) {
                assertThat(found.map(Entry.class::cast).map(ModelEntry::of).stream()
                                .toList())
                        .as("%s at %s", read, moment)
                        .isEqualTo(expected);
            } else {
                assertThat(result.value()).as("%s at %s", read, moment).isEqualTo((long) expected.size());
            }
        }
    }

    /** A read within an area, which must hold one of the keys. */
    public static ModelRead any(ModelRange area, List<String> keys, Random random) {
        Kind kind = Kind.values()[random.nextInt(Kind.values().length)];
        return new ModelRead(
                kind,
                kind == Kind.GET ? ModelRange.of(area.anyOf(keys, random)) : area.anyPart(keys, random),
                1 + random.nextInt(random.nextBoolean() ? 3 : keys.size()));
    }

    public static ModelRead whole(ModelRange range) {
        return new ModelRead(Kind.SCAN, range, Integer.MAX_VALUE);
    }

    public CompletableFuture<Answer> ask(View view) {
        CompletableFuture<? extends Result<?>> call = switch (kind) {
            case GET -> view.getAsync(ModelRange.bytes(range.from()));
            case SCAN -> view.scanAsync(range.range(), limit);
            case REVERSE_SCAN -> view.reverseScanAsync(range.range(), limit);
            case COUNT -> view.countAsync(range.range());
        };
        return call.thenApply(result -> new Answer(this, result));
    }
}
