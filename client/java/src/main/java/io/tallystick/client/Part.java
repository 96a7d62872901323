package io.tallystick.client;

import io.tallystick.protocol.request.PartSummary;
import java.util.Arrays;
import java.util.List;

/**
 * The operations of a transaction that fall to one shard.
 *
 * @param compares the part's compares, which come first among its operations
 */
record Part(int shard, byte[] operations, List<Compare> compares, boolean reads) {
    /** A compare's index in the whole transaction, and where it ends in the part's operations. */
    record Compare(int index, int end) {}

    PartSummary summary() {
        return PartSummary.of(operations, 0, operations.length);
    }

    /** A request of those of the part's compares that come before this one of the transaction's. It may be empty. */
    byte[] comparesBefore(int index) {
        return Arrays.copyOf(
                operations,
                compares.stream()
                        .filter(compare -> compare.index < index)
                        .mapToInt(Compare::end)
                        .max()
                        .orElse(0));
    }
}
