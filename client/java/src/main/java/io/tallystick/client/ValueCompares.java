package io.tallystick.client;

import io.tallystick.client.secrecy.Veil;
import io.tallystick.protocol.request.Op;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Commits a transaction that compares encrypted values. No two encryptions are alike, so it reads those keys first, compares here, and has the shard check that what it read is still there.
 */
final class ValueCompares {
    /** No key has this version. */
    private static final byte[] NO_MATCH = Version.parse("0.0.0").bytes();

    private final Router router;
    private final Veil veil;
    private final Transaction transaction;
    private final int shard;
    private final long deadline;
    private final List<Transaction.Step> compares;
    private final List<Result<?>> parts = new ArrayList<>();

    private ValueCompares(Router router, Veil veil, Transaction transaction) {
        this.router = router;
        this.veil = veil;
        this.deadline = router.deadline();
        this.transaction = transaction;
        this.shard = transaction.shard(router.topology(), veil);
        this.compares = transaction.compares();
    }

    static CompletableFuture<Result<Outcome>> commit(Router router, Veil veil, Transaction transaction) {
        var commit = new ValueCompares(router, veil, transaction.copy());
        return router.track(commit.read().thenCompose(commit::attempt));
    }

    /** One for each compare. */
    private CompletableFuture<List<Seen>> read() {
        List<CompletableFuture<Result<Seen>>> reads =
                compares.stream().map(this::read).toList();
        return Router.gather(reads).thenApply(seen -> {
            parts.add(seen);
            return seen.value();
        });
    }

    /** What a compare's key held, as stored; empty if it was absent. */
    private record Seen(Optional<ByteBuffer> stored, boolean equal) {}

    private CompletableFuture<Result<Seen>> read(Transaction.Step compare) {
        if (compare.op() != Op.IF_VALUE) {
            return CompletableFuture.completedFuture(
                    new Result<>(new Seen(Optional.empty(), true), CompletableFuture.allOf()));
        }
        byte[] key = veil.key(compare.operands()[0]);
        return router.send(shard, Op.GET.request(key), false, (status, payload, position) -> {
            Optional<byte[]> stored = Decoders.stored(payload);
            return new Seen(
                    stored.map(ByteBuffer::wrap),
                    stored.filter(found -> MessageDigest.isEqual(veil.open(key, found), compare.operands()[1]))
                            .isPresent());
        });
    }

    private static Transaction.Step guard(Transaction.Step compare, Seen seen) {
        if (compare.op() != Op.IF_VALUE) {
            return compare;
        }
        // Stops a host from making a compare hold with an old value. Comparing the version would not: the host could
        // show
        // the true one, and crash before its lie was found.
        return seen.equal
                ? new Transaction.Step(
                        Op.IF_VALUE,
                        compare.operands()[0],
                        seen.stored.orElseThrow().array())
                : new Transaction.Step(Op.IF_VERSION, compare.operands()[0], NO_MATCH);
    }

    private CompletableFuture<Result<Outcome>> attempt(List<Seen> seen) {
        if (router.isPast(deadline)) {
            throw new UnavailableException("the compared values kept changing; try again");
        }
        List<Transaction.Step> guards = IntStream.range(0, compares.size())
                .mapToObj(i -> guard(compares.get(i), seen.get(i)))
                .toList();
        return transaction.send(router, veil, guards).thenCompose(result -> {
            int failed = result.value().failedCompare().orElse(-1);
            // The shard has itself checked every compare that the outcome rests on.
            if (failed < 0 || compares.get(failed).op() != Op.IF_VALUE) {
                return CompletableFuture.completedFuture(result);
            }
            parts.add(result);
            // A first compare has failed if its value differs now. A later one must have differed when those before it
            // held.
            return read().thenCompose(now ->
                    now.get(failed).equal || (failed > 0 && !now.get(failed).equals(seen.get(failed)))
                            ? attempt(now)
                            : CompletableFuture.completedFuture(Result.of(result.value(), parts)));
        });
    }
}
