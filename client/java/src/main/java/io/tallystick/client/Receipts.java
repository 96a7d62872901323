package io.tallystick.client;

import io.tallystick.client.secrecy.ClientEncryption;
import io.tallystick.protocol.request.Op;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A client's calls on one key that also return a {@link Receipt}. No provisional result is signed, so in either
 * {@link Mode} each waits until its result is final, and then takes one more round trip.
 *
 * <p>They fail as the plain calls do. A write that is final but whose receipt cannot be fetched in time throws
 * {@link OutcomeUnknownException}, which says so; one that ends in an alarm may have been made too. A get is made again
 * if the shard restarts between its becoming final and the signature, and may then see writes that were asked for
 * after it.
 */
public final class Receipts {
    /** A key's entry, or empty if it is absent, and the receipt for that. */
    public record Read(Optional<Entry> entry, Receipt receipt) {}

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

    /** Empty if the key was present. */
    public Optional<Receipt> insert(byte[] key, byte[] value) {
        return client.await(true, () -> insertAsync(key, value));
    }

    public CompletableFuture<Optional<Receipt>> insertAsync(byte[] key, byte[] value) {
        return start(Op.INSERT, key, Operands.value(value)).thenApply(ReceiptCall.Done::receipt);
    }

    /** The receipt is for a write, or for the key's absence. */
    public Receipt replace(byte[] key, byte[] value) {
        return client.await(true, () -> replaceAsync(key, value));
    }

    public CompletableFuture<Receipt> replaceAsync(byte[] key, byte[] value) {
        return start(Op.REPLACE, key, Operands.value(value))
                .thenApply(done -> done.receipt().orElseThrow());
    }

    /** The receipt is for a delete, or for the key's absence. */
    public Receipt delete(byte[] key) {
        return client.await(true, () -> deleteAsync(key));
    }

    public CompletableFuture<Receipt> deleteAsync(byte[] key) {
        return start(Op.DELETE, key).thenApply(done -> done.receipt().orElseThrow());
    }

    private CompletableFuture<ReceiptCall.Done> start(Op op, byte[]... operands) {
        Operands.key(operands[0]);
        return ReceiptCall.start(client.router(), encryption, op, operands);
    }
}
