package io.tallystick.client;

import io.tallystick.protocol.cluster.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sends each request to the shard that the client itself computes, and bounds what is waiting to go. */
final class Router {
    private final ClientContext context;
    private final Network network;
    private final List<ShardClient> shards = new ArrayList<>();
    private final Backlog backlog;
    final CommitChannels commits;
    final Waits waits;
    final ShardClocks clocks;
    private final Set<CompletableFuture<?>> composites =
            Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
    private final long timeoutNanos;

    Router(ClientContext context, Network network, Map<Integer, HistoryPosition> highestFinal, boolean shedsLoad) {
        this.context = context;
        this.network = network;
        this.timeoutNanos = context.timeout().toNanos();
        this.waits = new Waits(this, network);
        this.clocks = new ShardClocks(this, context.topology().shards().size());
        var generations = new KnownGenerations(highestFinal.values());
        for (int shard = 0; shard < context.topology().shards().size(); shard++) {
            shards.add(new ShardClient(
                    context, shard, highestFinal.getOrDefault(shard, HistoryPosition.NOTHING), generations, network));
            shards.get(shard).tellWakeUpsTo(waits);
        }
        this.backlog = new Backlog(shards.size(), shard -> shards.get(shard).isSilent(), shedsLoad, timeoutNanos);
        this.commits = new CommitChannels(context, network, shards);
        network.serve(this::demand);
    }

    private Network.Demand demand() {
        Network.Demand most = commits.demand().max(waits.demand());
        for (ShardClient shard : shards) {
            most = most.max(shard.demand());
        }
        return most;
    }

    /** See {@link Network#drive}. */
    <F extends CompletableFuture<?>> F drive(Supplier<F> call, long nanos) {
        return network.drive(call, nanos);
    }

    Topology topology() {
        return context.topology();
    }

    /** When a call that starts now is out of time. */
    long deadline() {
        return network.nanos() + timeoutNanos;
    }

    long timeOfDay() {
        return network.timeOfDay();
    }

    boolean isPast(long deadline) {
        return network.nanos() - deadline > 0;
    }

    int shardOf(byte[] key) {
        return topology().shardOf(key, 0, key.length);
    }

    <T> CompletableFuture<Result<T>> send(int shard, byte[] request, boolean mayWrite, Decoders.Decoder<T> decoder) {
        return send(shard, request, mayWrite, 0, decoder);
    }

    <T> CompletableFuture<Result<T>> send(
            int shard, byte[] request, boolean mayWrite, int receiptFlag, Decoders.Decoder<T> decoder) {
        var call = new Call<>(request, mayWrite, receiptFlag, decoder, deadline());
        if (admit(shard, call)) {
            shards.get(shard).submit(call);
        }
        return call.future;
    }

    /** Counts a call in the backlog, or else fails it. Returns whether it may be submitted. */
    private boolean admit(int shard, Call<?> call) {
        try {
            // Only the network's thread frees space in the backlog, so it must not wait for space.
            if (!network.isOwnThread()) {
                backlog.take(shard, call.cost());
                var unused = call.future.whenComplete((result, failure) -> backlog.release(shard, call.cost()));
            }
            return true;
        } catch (UnavailableException e) {
            call.fail(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            call.fail(new UnavailableException("the thread was interrupted before the call was sent"));
        }
        return false;
    }

    /** Runs a commit across shards on the network's thread, once it has its turn at the {@link Turnstile} of each shard. */
    <T> CompletableFuture<T> inTurn(List<Part> parts, Supplier<CompletableFuture<T>> commit) {
        var whole = new CompletableFuture<T>();
        var places = new ArrayList<Call<Boolean>>();
        var turns = new ArrayList<CompletableFuture<Void>>();
        for (Part part : parts) {
            var place = new Call<>(part.operations(), false, 0, Decoders.WROTE, deadline());
            place.turn = new CompletableFuture<>();
            turns.add(place.turn);
            places.add(place);
            forwardFailure(place.future, whole);
            if (!admit(part.shard(), place)) {
                break;
            }
        }
        // The caller gets a later stage, so that nothing which it does to its future ends the places early.
        CompletableFuture<T> ended = whole.whenComplete(
                (result, failure) -> places.forEach(place -> place.future.complete(Result.ofFinal(true))));
        if (!whole.isDone()) {
            forwardFailure(
                    CompletableFuture.allOf(turns.toArray(CompletableFuture<?>[]::new))
                            .thenCompose(none -> whole.isDone() ? whole : commits.inSlot(commit))
                            .thenAccept(whole::complete),
                    whole);
            // Two commits that took their places in opposite orders on two shards would wait for each other for ever.
            synchronized (commits) {
                for (int i = 0; i < parts.size(); i++) {
                    shards.get(parts.get(i).shard()).submit(places.get(i));
                }
            }
        }
        return track(ended).copy();
    }

    /** Completes when all the calls have. It fails with the most serious failure, so that none hides a violation. */
    static <T> CompletableFuture<Result<List<T>>> gather(List<CompletableFuture<Result<T>>> calls) {
        var all = CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new));
        return all.handle((none, failure) -> {
            if (failure != null) {
                throw new CompletionException(calls.stream()
                        .map(call -> call.handle((result, own) -> Stream.ofNullable(own)))
                        .flatMap(CompletableFuture::join)
                        .map(Router::unwrap)
                        .max(Comparator.comparingInt(Router::gravity))
                        .orElse(failure));
            }
            List<Result<T>> results =
                    calls.stream().map(CompletableFuture::join).toList();
            return Result.of(results.stream().map(Result::value).toList(), results);
        });
    }

    <T> CompletableFuture<Result<List<T>>> onEveryShard(IntFunction<CompletableFuture<Result<T>>> call) {
        return gather(IntStream.range(0, shards.size()).mapToObj(call).toList());
    }

    /** Completes when every call made so far has ended and let go of its locks, and all their results are final. */
    CompletableFuture<?> barrier() {
        return CompletableFuture.allOf(composites.toArray(new CompletableFuture<?>[0]))
                .handle((none, reportedToItsCaller) -> true)
                .thenCompose(ended -> commits.allReleased())
                .thenCompose(ended ->
                        onEveryShard(shard -> send(shard, new byte[0], false, (status, payload, position) -> shard)));
    }

    /** Notes a call that makes one request after another, so that a barrier can wait for its last. */
    @SuppressWarnings("CollectionUndefinedEquality") // The set goes by identity.
    <T> CompletableFuture<T> track(CompletableFuture<T> call) {
        composites.add(call);
        var unused = call.whenComplete((result, failure) -> composites.remove(call));
        return call;
    }

    Map<Integer, HistoryPosition> highestFinal() {
        var positions = new TreeMap<Integer, HistoryPosition>();
        for (int shard = 0; shard < shards.size(); shard++) {
            positions.put(shard, shards.get(shard).highestFinal());
        }
        return positions;
    }

    void requireMayBlock() {
        if (network.isOwnThread()) {
            throw new IllegalStateException("a callback, or the call given to runHere, cannot make a blocking call;"
                    + " use the async form, or an async stage with your own executor");
        }
    }

    void close() {
        network.execute(() -> {
            waits.close();
            shards.forEach(ShardClient::close);
            commits.close();
        });
        network.close();
    }

    /** Fails {@code whole} if one of its steps fails. */
    static void forwardFailure(CompletableFuture<?> step, CompletableFuture<?> whole) {
        var unused = step.exceptionally(failure -> {
            whole.completeExceptionally(unwrap(failure));
            return null;
        });
    }

    static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    private static int gravity(Throwable failure) {
        if (failure instanceof UnconfirmedException unconfirmed) {
            return unconfirmed.isWriteLost() ? 2 : 1;
        }
        return failure instanceof IntegrityViolationException ? 3 : 0;
    }
}
