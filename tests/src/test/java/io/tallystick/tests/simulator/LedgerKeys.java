package io.tallystick.tests.simulator;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.cluster.Keep;
import io.tallystick.tests.ledger.ModelRange;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The keys of the ledger's users, which no other user writes. A character stands for a byte. A key that is not always kept is
 * written only together with its <em>witness</em>, which is, so the model learns when every write was made.
 */
final class LedgerKeys {
    static final String NESTED = "Ka\0";
    static final String APPEND_ONLY = "Kal";
    static final String SOMETIMES_KEPT = "Ks";
    static final String WITNESSES = "Kw";
    static final List<String> PRUNED = List.of("\0", "Ka", "\377");
    static final List<String> AREAS = List.of("\0", "K", "\377");

    static final List<String> SHORT = List.of(
            "\0",
            "\0\0",
            "Ka",
            "Ka\0",
            "Ka\0\0",
            "Ka\0\1",
            "Ka\1",
            "Kab",
            "Ka\377",
            "Kal",
            "Kal\0",
            "Kal1",
            "Ks",
            "Ks\0",
            "Ku",
            "Ku\0",
            "\377",
            "\377\377");
    static final List<String> LONG = List.of(
            "\0".repeat(Limits.KEY_BYTES - 1),
            "\0".repeat(Limits.KEY_BYTES),
            "\377".repeat(Limits.KEY_BYTES - 1),
            "\377".repeat(Limits.KEY_BYTES));

    private static final Set<String> ALL = Set.copyOf(withWitnesses(true));

    private LedgerKeys() {}

    static List<String> withWitnesses(boolean withLong) {
        return Stream.concat(SHORT.stream(), withLong ? LONG.stream() : Stream.empty())
                .flatMap(key -> isAlwaysKept(key) ? Stream.of(key) : Stream.of(key, WITNESSES + key))
                .sorted()
                .toList();
    }

    static boolean has(byte[] key) {
        return ALL.contains(ModelRange.text(key));
    }

    static boolean isAlwaysKept(String key) {
        return key.startsWith(WITNESSES) || PRUNED.stream().anyMatch(key::startsWith);
    }

    /** The outermost prefix that can keep the whole range. */
    static Optional<ModelRange> keeperOf(ModelRange range) {
        return Stream.concat(PRUNED.stream(), Stream.of(SOMETIMES_KEPT, WITNESSES))
                .map(ModelRange::prefix)
                .filter(prefix -> prefix.encloses(range))
                .findFirst();
    }

    /** A prefix, which is mostly a kept one. */
    static ModelRange anyArea(Random random) {
        List<String> prefixes = List.of(
                "\0", "\0", "Ka", "Ka", "Ka", "Ka", NESTED, SOMETIMES_KEPT, SOMETIMES_KEPT, "K", "\377", "\377");
        return ModelRange.prefix(prefixes.get(random.nextInt(prefixes.size())));
    }

    static List<Keep> keeps(boolean nested, boolean sometimes) {
        return Stream.of(
                        PRUNED,
                        List.of(WITNESSES, APPEND_ONLY),
                        nested ? List.of(NESTED) : List.<String>of(),
                        sometimes ? List.of(SOMETIMES_KEPT) : List.<String>of())
                .flatMap(List::stream)
                .map(prefix -> new Keep(ModelRange.bytes(prefix), prefix.equals(APPEND_ONLY)))
                .toList();
    }
}
