package io.tallystick.client;

import io.tallystick.client.Transaction.Step;
import io.tallystick.client.secrecy.ClientEncryption;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.request.Op;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Commits a transaction that compares encrypted values. No two encryptions of a value are equal, so the client reads
 * those keys first, compares the plaintexts, and has the shard check that the stored values have not changed.
 */
final class ValueCompares<T> {
    /** No key has this version. */
    private static final byte[] NO_MATCH = Version.parse("0.0.0").bytes();

    /** Whoever may write a key can store a guess there in the clear, and each attempt shows whether it was right. */
    private static final int MAX_CLEAR_ATTEMPTS = 3;

    /**
     * What a compare's key held.
     *
     * @param stored is empty if the key was absent. Of a value that differs it is only a digest, so that short compares of many long values take little memory.
     */
    private record StoredValue(Optional<ByteBuffer> stored, boolean inTheClear, boolean equal) {}

    private final Router router;
    private final ClientEncryption encryption;
    private final long deadline;
    private final List<Step> compares;
    private final Function<List<Step>, CompletableFuture<T>> send;
    private final Function<T, Outcome> outcome;
    private int clearAttempts;

    private ValueCompares(
            Router router,
            ClientEncryption encryption,
            List<Step> compares,
            Function<List<Step>, CompletableFuture<T>> send,
            Function<T, Outcome> outcome) {
        this.router = router;
        this.encryption = encryption;
        this.deadline = router.deadline();
        this.send = send;
        this.outcome = outcome;
        this.compares = compares;
    }

    /** Has {@code send} commit the transaction with the compares that it is given, which are its own unless values are encrypted. */
    static <T> CompletableFuture<T> commit(
            Router router,
            ClientEncryption encryption,
            Transaction transaction,
            BiFunction<Transaction, List<Step>, CompletableFuture<T>> send,
            Function<T, Outcome> outcome) {
        Transaction copy = transaction.copy();
        if (!encryption.encrypts() || !transaction.comparesValues()) {
            return send.apply(copy, copy.compares());
        }
        var commit =
                new ValueCompares<>(router, encryption, copy.compares(), guards -> send.apply(copy, guards), outcome);
        return router.track(commit.read().thenCompose(commit::attempt));
    }

    /** One for each compare, once all are final. */
    private CompletableFuture<List<StoredValue>> read() {
        return Router.gather(compares.stream().map(this::read).toList()).thenApply(Result::value);
    }

    private CompletableFuture<Result<StoredValue>> read(Step compare) {
        if (compare.op() != Op.IF_VALUE) {
            return CompletableFuture.completedFuture(Result.ofFinal(new StoredValue(Optional.empty(), false, true)));
        }
        byte[] key = encryption.storedKey(compare.operands()[0]);
        Decoders.Decoder<StoredValue> decoder = (status, payload, position) -> {
            Optional<byte[]> stored = Decoders.stored(payload);
            boolean inTheClear = stored.isPresent() && !ClientEncryption.isEncrypted(stored.get());
            boolean equal = stored.isPresent()
                    && MessageDigest.isEqual(encryption.decode(key, stored.get()), compare.operands()[1]);
            return new StoredValue(
                    stored.map(value -> ByteBuffer.wrap(equal ? value : Sha256.of(value))), inTheClear, equal);
        };
        // The next request reveals whether the two values were equal. If the read were provisional, the host could show
        // one guess after another, and so learn the value that it is compared with.
        return router.sendOnKey(Op.GET.request(key), false, Decoders.finalIf(held -> true, decoder));
    }

    private static Step guard(Step compare, StoredValue held) {
        if (compare.op() != Op.IF_VALUE) {
            return compare;
        }
        byte[] key = compare.operands()[0];
        return held.equal
                ? new Step(Op.IF_VALUE, key, held.stored.orElseThrow().array())
                : new Step(Op.IF_VERSION, key, NO_MATCH);
    }

    private CompletableFuture<T> attempt(List<StoredValue> held) {
        clearAttempts += held.stream().anyMatch(StoredValue::inTheClear) ? 1 : 0;
        if (router.isPast(deadline) || clearAttempts > MAX_CLEAR_ATTEMPTS) {
            throw new UnavailableException("the compared values kept changing; try again");
        }
        List<Step> guards = IntStream.range(0, compares.size())
                .mapToObj(i -> guard(compares.get(i), held.get(i)))
                .toList();
        return send.apply(guards).thenCompose(result -> {
            int failed = outcome.apply(result).failedCompare().orElse(-1);
            // The shard has itself checked every compare that the outcome rests on.
            if (failed < 0 || compares.get(failed).op() != Op.IF_VALUE) {
                return CompletableFuture.completedFuture(result);
            }
            // A first compare has failed if its value differs now. A later one must have differed when those before it
            // held.
            return read().thenCompose(now ->
                    now.get(failed).equal || (failed > 0 && !now.get(failed).equals(held.get(failed)))
                            ? attempt(now)
                            : CompletableFuture.completedFuture(result));
        });
    }
}
