package io.tallystick.bench.sql;

import static io.tallystick.protocol.request.Item.FOUND;
import static io.tallystick.protocol.request.Item.PARTIAL;
import static io.tallystick.protocol.request.Item.ROW;
import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.request.EntryDigest;
import io.tallystick.protocol.request.Item;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import io.tallystick.sql.storage.KeyRange;
import io.tallystick.sql.storage.Storage;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection to an {@link UnverifiedNode}, which believes whatever it is told. */
public final class UnverifiedStorage implements Storage {
    private record Result(Status status, Reader payload) {}

    private final Socket socket;
    private final DataInputStream in;
    private final ArrayDeque<CompletableFuture<Result>> awaited = new ArrayDeque<>();

    public UnverifiedStorage(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), 1 << 16));
    }

    private Supplier<Result> send(byte[] request) {
        var result = new CompletableFuture<Result>();
        awaited.add(result);
        try {
            socket.getOutputStream().write(new Buffer().sized(request).toArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return () -> {
            try {
                while (!result.isDone()) {
                    Status status = Status.of(in.readByte());
                    byte[] payload = new byte[in.readInt()];
                    in.readFully(payload);
                    awaited.remove().complete(new Result(status, new Reader(payload)));
                }
                return result.join();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    private static Item item(byte[] key, Reader payload) {
        ByteBuffer version = ByteBuffer.wrap(payload.raw(Cell.VERSION_BYTES));
        return new Item(key, payload.sized(), version);
    }

    private static byte[] version(Item item) {
        return ((ByteBuffer) requireNonNull(item.version())).array();
    }

    @Override
    public Supplier<Chunk> scan(KeyRange range, int limit) {
        Supplier<Result> result = send((range.descending() ? Op.REVERSE_SCAN : Op.SCAN)
                .request(range.from(), range.to(), new Buffer().i32(limit).toArray()));
        return () -> {
            Reader payload = result.get().payload;
            var items = new ArrayList<Item>();
            int kind = payload.u8();
            for (; kind == ROW; kind = payload.u8()) {
                items.add(item(payload.raw(payload.u16()), payload));
            }
            payload.i32();
            boolean more = kind == PARTIAL;
            if (!more) {
                return new Chunk(items, false, range);
            }
            byte[] next = payload.raw(payload.u16());
            return new Chunk(
                    items,
                    true,
                    range.descending()
                            ? new KeyRange(Bytes.successor(next), range.to(), true)
                            : new KeyRange(range.from(), next));
        };
    }

    @Override
    public Batch batch() {
        var conditions = new Buffer();
        var reads = new Buffer();
        var writes = new Buffer();
        var keys = new ArrayList<byte[]>();
        return new Batch() {
            @Override
            public void ifUnchanged(Item item) {
                if (item.version() == null) {
                    Op.IF_ABSENT.write(conditions, item.key());
                } else {
                    Op.IF_VERSION.write(conditions, item.key(), version(item));
                }
            }

            @Override
            public void ifUnchanged(Chunk chunk) {
                var covered = (KeyRange) chunk.proof();
                var inKeyOrder = new ArrayList<>(chunk.items());
                if (covered.descending()) {
                    Collections.reverse(inKeyOrder);
                }
                var digest = new EntryDigest();
                inKeyOrder.forEach(item -> digest.addVersion(item.key(), 0, item.key().length, version(item), 0));
                Buffer summary = new Buffer().i32(chunk.items().size()).raw(digest.finish());
                Op.IF_RANGE.write(conditions, covered.from(), covered.to(), summary.toArray());
            }

            @Override
            public void get(byte[] key) {
                Op.GET.write(reads, key);
                keys.add(key);
            }

            @Override
            public void put(byte[] key, byte @Nullable [] value) {
                if (value == null) {
                    Op.DELETE.write(writes, key);
                } else {
                    Op.PUT.write(writes, key, value);
                }
            }

            @Override
            public Optional<Done> run() {
                Buffer request = new Buffer()
                        .raw(conditions.toArray())
                        .raw(reads.toArray())
                        .raw(writes.toArray());
                Result result = send(request.toArray()).get();
                if (result.status == Status.COMPARE_FAILED) {
                    return Optional.empty();
                }
                if (result.status != Status.WRITTEN && result.status != Status.UNCHANGED) {
                    throw new IllegalStateException("the request was refused as " + result.status);
                }
                var items = new ArrayList<Item>(keys.size());
                for (byte[] key : keys) {
                    items.add(result.payload.u8() == FOUND ? item(key, result.payload) : new Item(key, null, null));
                }
                return Optional.of(new Done(items, null));
            }
        };
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
