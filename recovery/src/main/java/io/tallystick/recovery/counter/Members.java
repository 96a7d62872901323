package io.tallystick.recovery.counter;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The way to the counter's members. Each call fails by itself within a few seconds if it gets no answer. */
public interface Members {
    /** The nodes whose endorsers make up a set. */
    record Roster(int setNumber, List<Integer> nodes) {
        int majority() {
            return nodes.size() / 2 + 1;
        }
    }

    Roster roster();

    /** Commits requests to the counter's Raft log, from which every member's endorser gets them in one order. */
    CompletableFuture<?> order(List<byte[]> requests);

    /** Completes with one endorser's answer to each request. */
    CompletableFuture<List<byte[]>> endorse(int node, List<byte[]> requests);

    CompletableFuture<CounterStatus> survey(int node, int shard);
}
