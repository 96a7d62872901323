package io.tallystick.client;

import io.tallystick.client.secrecy.Veil;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Puts the values of a range under the newest data key, a few at a time. A value that is written meanwhile is left as its writer made it. */
final class Reencryption {
    private static final int KEYS_AT_ONCE = 1000;

    private final Router router;
    private final Veil veil;
    private final CompletableFuture<Result<Long>> future = new CompletableFuture<>();
    private Result<Long> total = new Result<>(0L, CompletableFuture.allOf());

    private Reencryption(Router router, Veil veil) {
        this.router = router;
        this.veil = veil;
    }

    static CompletableFuture<Result<Long>> start(Router router, Veil veil, Range range) {
        var work = new Reencryption(router, veil);
        work.next(range);
        return router.track(work.future);
    }

    private void next(Range range) {
        // Opened as it is decoded, so that one which cannot be is blamed only once it is final.
        var unused = MergedScan.start(
                        router,
                        range,
                        KEYS_AT_ONCE,
                        (key, stored) -> veil.isCurrent(stored) ? new byte[0] : veil.seal(key, veil.open(key, stored)))
                .thenCompose(scan -> Router.gather(scan.value().entries().stream()
                                .filter(entry -> entry.size() > entry.sharedKey().length)
                                .map(this::rewrite)
                                .toList())
                        .thenAccept(written -> {
                            total = Result.of(
                                    total.value()
                                            + written.value().stream()
                                                    .filter(Boolean::booleanValue)
                                                    .count(),
                                    List.of(total, scan, written));
                            scan.value().rest().ifPresentOrElse(this::next, () -> future.complete(total));
                        }))
                .exceptionally(failure -> {
                    future.completeExceptionally(Router.unwrap(failure));
                    return null;
                });
    }

    private CompletableFuture<Result<Boolean>> rewrite(Entry entry) {
        Buffer request = Op.PUT.write(
                Op.IF_VERSION.write(
                        new Buffer(), entry.sharedKey(), entry.version().bytes()),
                entry.sharedKey(),
                entry.value());
        return router.send(
                router.shardOf(entry.sharedKey()),
                request.toArray(),
                true,
                (status, payload, position) -> status == Status.WRITTEN);
    }
}
