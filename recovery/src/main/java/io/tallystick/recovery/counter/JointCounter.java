package io.tallystick.recovery.counter;

import io.tallystick.shard.Counter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Asks every one of several counters. The owner begins a cluster's history with it, while all the endorsers are at hand. */
public record JointCounter(List<Counter> members) implements Counter {
    @Override
    public CompletableFuture<Long> promisedEra(int shard) {
        return members.stream()
                .map(member -> member.promisedEra(shard))
                .reduce((some, next) -> some.thenCombine(next, Math::max))
                .orElseThrow();
    }

    @Override
    public CompletableFuture<List<byte[]>> ask(byte[] request) {
        return members.stream()
                .map(member -> member.ask(request))
                .reduce((some, next) -> some.thenCombine(
                        next, (a, b) -> Stream.concat(a.stream(), b.stream()).toList()))
                .orElseThrow();
    }
}
