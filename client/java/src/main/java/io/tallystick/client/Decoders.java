package io.tallystick.client;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.request.Item;
import io.tallystick.protocol.request.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Turns the verifier's results into the API's values. */
final class Decoders {
    /** Decodes the payload of a request that ran. */
    interface Decoder<T> {
        T decode(Status status, Reader payload, Position position);
    }

    /** One shard's answer to one scan or count. It reached the end of the range unless there is a key to resume at. */
    static final class Part {
        final List<Entry> entries = new ArrayList<>();
        int count;
        byte @Nullable [] resumeKey;
    }

    private Decoders() {}

    static Optional<Entry> found(byte[] key, Reader payload) {
        return payload.u8() == Item.FOUND ? Optional.of(Entry.read(key, payload)) : Optional.empty();
    }

    static Optional<Version> written(Status status, Reader payload) {
        return status == Status.WRITTEN ? Optional.of(Version.read(payload)) : Optional.empty();
    }

    static Part part(Reader payload) {
        var part = new Part();
        int item = payload.u8();
        for (; item == Item.ROW; item = payload.u8()) {
            part.entries.add(Entry.read(payload.raw(payload.u16()), payload));
        }
        part.count = payload.i32();
        part.resumeKey = item == Item.PARTIAL ? payload.raw(payload.u16()) : null;
        return part;
    }

    static Outcome outcome(List<Transaction.Read> gets, Status status, Reader payload) {
        if (status == Status.COMPARE_FAILED) {
            return new Outcome(OptionalInt.of(payload.i32()), List.of(), Optional.empty());
        }
        var stored = new ArrayDeque<Optional<Entry>>();
        for (Transaction.Read get : gets) {
            if (!get.own()) {
                stored.add(found(get.key(), payload));
            }
        }
        Optional<Version> version = written(status, payload);
        var reads = new ArrayList<Optional<Entry>>();
        for (Transaction.Read get : gets) {
            reads.add(
                    get.own()
                            ? Optional.ofNullable(get.ownValue())
                                    .map(value -> new Entry(get.key(), value, version.orElseThrow()))
                            : stored.remove());
        }
        return new Outcome(OptionalInt.empty(), reads, version);
    }

    /** The exception for a request that the verifier refused to run, or null if it ran. */
    static @Nullable RuntimeException refusal(Status status) {
        return switch (status) {
            case UNCHANGED, WRITTEN, COMPARE_FAILED -> null;
            case DENIED ->
                new DeniedException(
                        "this client has no grant for that key or range, or has been revoked; ask the cluster's owner");
            case TOO_LARGE ->
                new LimitExceededException(
                        "a transaction may read at most 16 MiB, and look at 64 MiB in all; split it");
            case BAD_CLUSTER_FILE ->
                new DeniedException("the shard refused the cluster file: it must be this cluster's,"
                        + " signed by the owner, and of a higher version than the one in force");
            case WRONG_SHARD, MALFORMED -> new IllegalStateException("the verifier refused a request as " + status);
        };
    }
}
