package io.tallystick.bench.engine;

import io.tallystick.bench.load.Operations;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import java.util.List;
import java.util.stream.Stream;

/** Turns operations into the engine's requests, and checks its results by their size. */
final class Requests {
    private static final int WRITTEN_BYTES = Status.HEADER_BYTES + Cell.VERSION_BYTES;
    private static final int FOUND_BYTES = WRITTEN_BYTES + 1 + Integer.BYTES + Long.BYTES;
    private static final int KEY_AT = Integer.BYTES + 1 + Short.BYTES;
    private static final byte[] WORD = new byte[Long.BYTES];
    private static final byte[] SCAN_LIMIT =
            new Buffer().i32(Operations.SCAN_ROWS).toArray();

    /** By kind, each with its length. */
    private static final List<byte[]> TEMPLATES = Stream.of(
                    Op.GET.request(WORD),
                    Op.PUT.request(WORD, WORD),
                    Op.INSERT.request(WORD, WORD),
                    Op.SCAN.request(WORD, new byte[0], SCAN_LIMIT))
            .map(request -> new Buffer().sized(request).toArray())
            .toList();

    /** The size of the results that are due. A scan counts as half of its rows, since a few reach the end of the keys. */
    private long dueBytes;

    Buffer encode(Operations batch, Buffer out) {
        for (int i = 0; i < batch.size(); i++) {
            byte kind = batch.kind(i);
            int at = out.size();
            out.raw(TEMPLATES.get(kind));
            Bytes.putI64(out.array(), at + KEY_AT, batch.key(i));
            if (kind == Operations.PUT || kind == Operations.INSERT) {
                Bytes.putI64(out.array(), out.size() - Long.BYTES, batch.value());
                dueBytes += WRITTEN_BYTES;
            } else {
                dueBytes += kind == Operations.GET ? FOUND_BYTES : FOUND_BYTES * Operations.SCAN_ROWS / 2;
            }
        }
        return out;
    }

    void received(int resultBytes) {
        dueBytes -= resultBytes;
    }

    void requireAllFound() {
        if (dueBytes > 0) {
            throw new IllegalStateException("some reads found nothing, or some writes were refused");
        }
        dueBytes = 0;
    }
}
