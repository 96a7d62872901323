package io.tallystick.client;

import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * Looks names up as the rest of the JVM does, but on threads of its own. A look-up can take many seconds, and on the
 * network's thread it would stop every client that shares that thread.
 */
final class HostNames {
    private static final Executor THREADS =
            Executors.newCachedThreadPool(new DefaultThreadFactory("tallystick-names", true));

    /** Callers share a look-up, so a name server that hangs costs one thread for each name. */
    private static final Map<String, CompletableFuture<List<InetAddress>>> UNDER_WAY = new ConcurrentHashMap<>();

    private HostNames() {}

    /** All the host's addresses, in the order to try them. */
    static CompletableFuture<List<InetAddress>> resolve(String host) {
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
        if (literal != null) {
            return CompletableFuture.completedFuture(List.of(literal));
        }
        var own = new CompletableFuture<List<InetAddress>>();
        CompletableFuture<List<InetAddress>> shared = UNDER_WAY.putIfAbsent(host, own);
        if (shared != null) {
            return shared;
        }
        THREADS.execute(() -> lookUp(host, own));
        return own;
    }

    private static void lookUp(String host, CompletableFuture<List<InetAddress>> result) {
        try {
            result.complete(List.of(InetAddress.getAllByName(host)));
        } catch (UnknownHostException | RuntimeException e) {
            result.completeExceptionally(e);
        } finally {
            UNDER_WAY.remove(host);
        }
    }
}
