package io.tallystick.client;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.request.Item;
import io.tallystick.protocol.request.Refusal;
import io.tallystick.protocol.request.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns the verifier's results into the API's values. */
final class Decoders {
    /** Decodes the payload of a request that ran. */
    interface Decoder<T> {
        T decode(Status status, Reader payload, Position position);

        /** Whether the caller is to wait until this value is final, even in deferred mode. */
        default boolean mustBeFinal(T value) {
            return false;
        }

        /** Whether it is given this result even if that is a refusal, which otherwise becomes an exception. */
        default boolean takesRefusal(Status status, Reader payload) {
            return false;
        }
    }

    /** One shard's answer to one scan or count. It reached the end of the range unless there is a key to resume at. */
    static final class Part {
        final List<Entry> entries = new ArrayList<>();
        int count;
        byte @Nullable [] resumeKey;
    }

    static final Decoder<Boolean> WROTE = (status, payload, position) -> status == Status.WRITTEN;
    static final Decoder<Optional<Version>> VERSION_IF_WRITTEN =
            (status, payload, position) -> written(status, payload);
    static final Decoder<Part> COUNT = (status, payload, position) -> end(new Part(), payload.u8(), payload);

    private Decoders() {}

    /** Has the caller wait for finality if the value passes the test. */
    static <T> Decoder<T> finalIf(Predicate<T> test, Decoder<T> decoder) {
        return new Decoder<>() {
            @Override
            public T decode(Status status, Reader payload, Position position) {
                return decoder.decode(status, payload, position);
            }

            @Override
            public boolean mustBeFinal(T value) {
                return test.test(value);
            }
        };
    }

    /** Gives the caller {@code otherwise} if the request is refused for this reason. */
    static <T> Decoder<T> unless(Refusal reason, Function<Reader, T> otherwise, Decoder<T> decoder) {
        return new Decoder<>() {
            @Override
            public T decode(Status status, Reader payload, Position position) {
                return status == Status.REFUSED && payload.skipIf(reason.code())
                        ? otherwise.apply(payload)
                        : decoder.decode(status, payload, position);
            }

            @Override
            public boolean mustBeFinal(T value) {
                return decoder.mustBeFinal(value);
            }

            @Override
            public boolean takesRefusal(Status status, Reader payload) {
                return Refusals.is(reason, status, payload);
            }
        };
    }

    /** For a request whose answer is all that matters. No caller is left with a provisional result of it. */
    static final Decoder<Boolean> ONCE_FINAL = finalIf(always -> true, WROTE);

    static Decoder<Optional<Entry>> get(byte[] key, EntryReader entries) {
        return finalIf(
                found -> found.isPresent() && entries.isProvisionalPlaintext(found.get()),
                (status, payload, position) -> found(key, payload, entries));
    }

    static Decoder<Part> scan(EntryReader entries) {
        return finalIf(
                part -> part.entries.stream().anyMatch(entries::isProvisionalPlaintext),
                (status, payload, position) -> part(payload, entries));
    }

    static Decoder<Outcome> transaction(List<Transaction.Read> gets, EntryReader entries) {
        return finalIf(
                outcome -> outcome.reads().stream().flatMap(Optional::stream).anyMatch(entries::isProvisionalPlaintext),
                (status, payload, position) -> outcome(gets, status, payload, entries));
    }

    static Optional<Entry> found(byte[] key, Reader payload, EntryReader entries) {
        return payload.u8() == Item.FOUND
                ? Optional.of(entries.read(key, entries.encryption().storedKey(key), payload))
                : Optional.empty();
    }

    /** The value that a get found, as it is stored. */
    static Optional<byte[]> stored(Reader payload) {
        if (payload.u8() != Item.FOUND) {
            return Optional.empty();
        }
        payload.skip(Cell.VERSION_BYTES);
        return Optional.of(payload.sized());
    }

    private static Optional<Version> written(Status status, Reader payload) {
        return status == Status.WRITTEN ? Optional.of(Version.read(payload)) : Optional.empty();
    }

    private static Part part(Reader payload, EntryReader entries) {
        var part = new Part();
        int item = payload.u8();
        for (; item == Item.ROW; item = payload.u8()) {
            byte[] key = payload.raw(payload.u16());
            part.entries.add(entries.read(key, key, payload));
        }
        return end(part, item, payload);
    }

    private static Part end(Part part, int item, Reader payload) {
        part.count = payload.i32();
        part.resumeKey = item == Item.PARTIAL ? payload.raw(payload.u16()) : null;
        return part;
    }

    private static Outcome outcome(List<Transaction.Read> gets, Status status, Reader payload, EntryReader entries) {
        if (status == Status.COMPARE_FAILED) {
            return new Outcome(OptionalInt.of(payload.i32()), List.of(), Optional.empty());
        }
        var stored = new ArrayDeque<Optional<Entry>>();
        for (Transaction.Read get : gets) {
            if (!get.own()) {
                stored.add(found(get.key(), payload, entries));
            }
        }
        return outcome(gets, stored, written(status, payload));
    }

    /** {@code stored} has what the store answered, for each get that does not follow a write of its key. */
    static Outcome outcome(List<Transaction.Read> gets, Queue<Optional<Entry>> stored, Optional<Version> version) {
        var reads = new ArrayList<Optional<Entry>>();
        for (Transaction.Read get : gets) {
            reads.add(
                    get.own()
                            ? Optional.ofNullable(get.ownValue())
                                    .map(value -> new Entry(get.key(), value, version.orElseThrow(), null))
                            : stored.remove());
        }
        return new Outcome(OptionalInt.empty(), reads, version);
    }
}
