package io.tallystick.client;

import io.tallystick.client.secrecy.Veil;
import io.tallystick.protocol.request.Op;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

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
    private final List<Transaction.Step> compares;
    private final List<Result<?>> parts = new ArrayList<>();

    private ValueCompares(Router router, Veil veil, Transaction transaction) {
        this.router = router;
        this.veil = veil;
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

    /** What a compare's key held. */
    private record Seen(Optional<Version> version, boolean equal) {}

    private CompletableFuture<Result<Seen>> read(Transaction.Step compare) {
        if (compare.op() != Op.IF_VALUE) {
            return CompletableFuture.completedFuture(
                    new Result<>(new Seen(Optional.empty(), true), CompletableFuture.allOf()));
        }
        byte[] key = compare.operands()[0];
        return router.send(shard, Op.GET.request(veil.key(key)), false, (status, payload, position) -> {
            Optional<Entry> entry = Decoders.found(key, payload, veil);
            return new Seen(
                    entry.map(Entry::version),
                    entry.filter(found -> MessageDigest.isEqual(found.value(), compare.operands()[1]))
                            .isPresent());
        });
    }

    private CompletableFuture<Result<Outcome>> attempt(List<Seen> seen) {
        var replaced = new ArrayList<Transaction.Step>();
        for (int i = 0; i < compares.size(); i++) {
            Transaction.Step compare = compares.get(i);
            byte[] version =
                    seen.get(i).equal ? seen.get(i).version.map(Version::bytes).orElse(NO_MATCH) : NO_MATCH;
            replaced.add(
                    compare.op() == Op.IF_VALUE
                            ? new Transaction.Step(Op.IF_VERSION, compare.operands()[0], version)
                            : compare);
        }
        return transaction.send(router, veil, replaced).thenCompose(result -> {
            parts.add(result);
            int failed = result.value().failedCompare().orElse(-1);
            if (failed < 0 || compares.get(failed).op() != Op.IF_VALUE) {
                return CompletableFuture.completedFuture(Result.of(result.value(), parts));
            }
            // A first compare has failed if its value differs now. A later one must have differed when those before it
            // held.
            return read().thenCompose(now ->
                    now.get(failed).equal || (failed > 0 && !now.get(failed).equals(seen.get(failed)))
                            ? attempt(now)
                            : CompletableFuture.completedFuture(Result.of(result.value(), parts)));
        });
    }
}
