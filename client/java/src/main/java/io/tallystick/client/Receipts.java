package io.tallystick.client;

import io.tallystick.client.secrecy.ClientEncryption;
import io.tallystick.protocol.request.Op;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A client's calls that also return a {@link Receipt}. A verifier signs only final results, so in either
 * {@link Mode} each call waits until its result is final, and then takes one more round trip for the signature.
 *
 * <p>These calls fail in the same ways as the plain calls. If a write is final but its receipt cannot be fetched in
 * time, the call throws an {@link OutcomeUnknownException} whose message says so. A write that ends in an alarm may
 * also have been applied. If the shard restarts after a get is final and before it is signed, the get is repeated, and
 * may then see writes that were requested after it.
 */
public final class Receipts {
    /** A key's entry, or empty if the key is absent, with the receipt for that result. */
    public record Read(Optional<Entry> entry, Receipt receipt) {}

    /** A transaction's outcome, with a receipt for all its writes unless a compare failed. */
    public record Commit(Outcome outcome, Optional<Receipt> receipt) {}

    private final Tallystick client;
    private final ClientEncryption encryption;

    Receipts(Tallystick client, ClientEncryption encryption) {
        this.client = client;
        this.encryption = encryption;
    }

    public Read get(byte[] key) {
        return client.await(false, () -> getAsync(key));
    }

    public CompletableFuture<Read> getAsync(byte[] key) {
        return start(Op.GET, key)
                .thenApply(done -> new Read(done.entry(), done.receipt().orElseThrow()));
    }

    public Receipt put(byte[] key, byte[] value) {
        return client.await(true, () -> putAsync(key, value));
    }

    public CompletableFuture<Receipt> putAsync(byte[] key, byte[] value) {
        return start(Op.PUT, key, Operands.value(value))
                .thenApply(done -> done.receipt().orElseThrow());
    }

    /** Sets the key only if it is absent. Returns the write's receipt, or empty if the key was present. */
    public Optional<Receipt> insert(byte[] key, byte[] value) {
        return client.await(true, () -> insertAsync(key, value));
    }

    public CompletableFuture<Optional<Receipt>> insertAsync(byte[] key, byte[] value) {
        return start(Op.INSERT, key, Operands.value(value)).thenApply(ReceiptCall.Done::receipt);
    }

    /** Sets the key only if it is present. The receipt is for the write, or else for the key's absence. */
    public Receipt replace(byte[] key, byte[] value) {
        return client.await(true, () -> replaceAsync(key, value));
    }

    public CompletableFuture<Receipt> replaceAsync(byte[] key, byte[] value) {
        return start(Op.REPLACE, key, Operands.value(value))
                .thenApply(done -> done.receipt().orElseThrow());
    }

    /** Removes the key. The receipt is for the delete, or else for the key's absence. */
    public Receipt delete(byte[] key) {
        return client.await(true, () -> deleteAsync(key));
    }

    public CompletableFuture<Receipt> deleteAsync(byte[] key) {
        return start(Op.DELETE, key).thenApply(done -> done.receipt().orElseThrow());
    }

    /** Runs a transaction that has a put or a delete, on any shards. One receipt shows every write. */
    public Commit commit(Transaction transaction) {
        return client.await(true, () -> commitAsync(transaction));
    }

    public CompletableFuture<Commit> commitAsync(Transaction transaction) {
        return TransactionReceipt.start(client.router(), encryption, transaction);
    }

    private CompletableFuture<ReceiptCall.Done> start(Op op, byte[]... operands) {
        Operands.key(operands[0]);
        return ReceiptCall.start(client.router(), encryption, op, operands);
    }
}
