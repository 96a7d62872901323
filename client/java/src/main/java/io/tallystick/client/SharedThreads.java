package io.tallystick.client;

import static java.util.Objects.requireNonNull;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The network threads of all the clients in this JVM. A thread for each client would sleep and wake twice for every
 * blocking call, which costs more than the rest of the call does. They end when the last client closes.
 */
final class SharedThreads {
    private static final ThreadLocal<Boolean> IS_OURS = ThreadLocal.withInitial(() -> false);
    private static @Nullable EventLoopGroup group;
    private static int users;

    private SharedThreads() {}

    static synchronized EventLoop acquire() {
        if (group == null) {
            group = new MultiThreadIoEventLoopGroup(
                    Math.max(1, Runtime.getRuntime().availableProcessors() / 2),
                    new DefaultThreadFactory("tallystick-client", true),
                    NioIoHandler.newFactory());
        }
        users++;
        EventLoop loop = group.next();
        loop.execute(() -> IS_OURS.set(true));
        return loop;
    }

    /** Whether this is any of them, so that what a callback may do does not depend on which clients share a thread. */
    static boolean isCurrent() {
        return IS_OURS.get();
    }

    static synchronized void release() {
        if (--users == 0) {
            var unused = requireNonNull(group).shutdownGracefully(0, 1, TimeUnit.SECONDS);
            group = null;
        }
    }
}
