package io.tallystick.client;

import io.tallystick.client.secrecy.ClientEncryption;
import io.tallystick.protocol.request.Op;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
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

    /** All the entries of a range in key order, with the receipt that shows them. */
    public record Listing(List<Entry> entries, Receipt receipt) {}

    /** All of a key's history in a period, with the receipt that shows it. */
    public record Audit(History history, Receipt receipt) {}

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

    /** Reads a kept key as of a time. The receipt shows the value itself. */
    public Read getAsOf(byte[] key, Instant time) {
        return client.await(false, () -> getAsOfAsync(key, time));
    }

    public CompletableFuture<Read> getAsOfAsync(byte[] key, Instant time) {
        byte[] own = Operands.key(key).clone();
        return PagesCall.ofRange(
                        client.router(), Range.of(encryption.storedKey(own)), OptionalLong.of(Times.micros(time)))
                .thenApply(receipt -> new Read(
                        EntryReader.decoding(() -> receipt.rows().stream()
                                .findAny()
                                .map(row -> finalEntries().read(own, row))),
                        receipt));
    }

    /**
     * Reads a whole range, of up to 32 MiB. Like a scan, this is not one instant: it shows every key that was present throughout. For
     * one instant, use {@link #scanAsOf}.
     */
    public Listing scan(Range range) {
        return client.await(false, () -> scanAsync(range));
    }

    public CompletableFuture<Listing> scanAsync(Range range) {
        return list(range, OptionalLong.empty());
    }

    /** Reads a whole range of kept keys as of a time, up to 32 MiB. */
    public Listing scanAsOf(Range range, Instant time) {
        return client.await(false, () -> scanAsOfAsync(range, time));
    }

    public CompletableFuture<Listing> scanAsOfAsync(Range range, Instant time) {
        return list(range, OptionalLong.of(Times.micros(time)));
    }

    private CompletableFuture<Listing> list(Range range, OptionalLong asOf) {
        Reads.requireOrder(encryption);
        return PagesCall.ofRange(client.router(), range, asOf)
                .thenApply(
                        receipt -> new Listing(EntryReader.decoding(() -> receipt.entries(finalEntries())), receipt));
    }

    /** Reads all of a kept key's history in a period, up to 32 MiB. */
    public Audit history(byte[] key, Period period) {
        return client.await(false, () -> historyAsync(key, period));
    }

    public CompletableFuture<Audit> historyAsync(byte[] key, Period period) {
        byte[] own = Operands.key(key).clone();
        return PagesCall.ofHistory(client.router(), encryption.storedKey(own), period)
                .thenApply(receipt -> new Audit(
                        EntryReader.decoding(
                                () -> receipt.history(own, finalEntries()).orElseThrow()),
                        receipt));
    }

    private EntryReader finalEntries() {
        return new EntryReader(encryption, Mode.ONLINE);
    }

    private CompletableFuture<ReceiptCall.Done> start(Op op, byte[]... operands) {
        Operands.key(operands[0]);
        return ReceiptCall.start(client.router(), encryption, op, operands);
    }
}
