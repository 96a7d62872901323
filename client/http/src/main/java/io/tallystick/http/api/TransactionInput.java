package io.tallystick.http.api;

import static io.tallystick.http.wire.Problem.Kind.LIMIT_EXCEEDED;
import static io.tallystick.http.wire.Problem.Kind.UNUSABLE;

import io.tallystick.client.Transaction;
import io.tallystick.client.Version;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** A transaction, as it is read from a request's JSON. */
final class TransactionInput {
    /** The store bounds what it reads, but the client answers a get of the transaction's own write by itself. */
    private static final long OWN_READ_BYTES = 16 * Workspace.MIB;

    /** With a data key, the client reads all the values that are compared at once. */
    private static final int VALUE_COMPARES = 100;

    private final Transaction transaction = new Transaction();
    private final boolean wantsReceipt;
    private final Map<ByteBuffer, Integer> writtenBytes = new HashMap<>();
    private long ownReadBytes;
    private int valuesRead;
    private boolean gets;
    private boolean writes;

    TransactionInput(JsonInput body) {
        body.allowing("compares", "operations", "receipt");
        wantsReceipt = body.flag("receipt");
        body.objects("compares").forEach(this::addCompare);
        if (valuesRead > VALUE_COMPARES) {
            throw LIMIT_EXCEEDED.because("a transaction may compare 100 values; compare versions instead");
        }
        body.objects("operations").forEach(this::addOperation);
    }

    private void addCompare(JsonInput compare) {
        switch (compare.requiredText("if")) {
            case "absent" ->
                transaction.ifAbsent(compare.allowing("if", "key", "key_base64").bytes("key"));
            case "present" ->
                transaction.ifPresent(
                        compare.allowing("if", "key", "key_base64").bytes("key"));
            case "version" -> {
                compare.allowing("if", "key", "key_base64", "version");
                transaction.ifVersion(compare.bytes("key"), version(compare.requiredText("version")));
            }
            case "value" -> {
                compare.allowing("if", "key", "key_base64", "value", "value_base64");
                transaction.ifValue(compare.bytes("key"), compare.bytes("value"));
                valuesRead++;
            }
            default -> throw compare.wrong("if", "must be absent, present, version or value");
        }
    }

    private void addOperation(JsonInput operation) {
        String op = operation.requiredText("op");
        gets |= op.equals("get");
        writes |= !op.equals("get");
        switch (op) {
            case "get" -> get(operation.allowing("op", "key", "key_base64").bytes("key"));
            case "put" -> {
                operation.allowing("op", "key", "key_base64", "value", "value_base64");
                put(operation.bytes("key"), operation.bytes("value"));
            }
            case "delete" ->
                transaction.delete(operation.allowing("op", "key", "key_base64").bytes("key"));
            default -> throw operation.wrong("op", "must be get, put or delete");
        }
    }

    private void put(byte[] key, byte[] value) {
        transaction.put(key, value);
        writtenBytes.put(ByteBuffer.wrap(key), value.length);
    }

    private void get(byte[] key) {
        ownReadBytes += writtenBytes.getOrDefault(ByteBuffer.wrap(key), 0);
        if (ownReadBytes > OWN_READ_BYTES) {
            throw LIMIT_EXCEEDED.because("a transaction may read back 16 MiB of what it puts; leave out some gets");
        }
        transaction.get(key);
        valuesRead++;
    }

    private static Version version(String text) {
        try {
            return Version.parse(text);
        } catch (IllegalArgumentException e) {
            throw UNUSABLE.because(
                    "a compare's version must be as a read gave it, such as 1.4.2051, without an ETag's quotes");
        }
    }

    Transaction transaction() {
        return transaction;
    }

    boolean wantsReceipt() {
        return wantsReceipt;
    }

    boolean getsAndWrites() {
        return gets && writes;
    }

    int valuesRead() {
        return valuesRead;
    }
}
