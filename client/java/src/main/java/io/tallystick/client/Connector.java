package io.tallystick.client;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.PreferHeapByteBufAllocator;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.tallystick.protocol.cluster.Address;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Connects to whichever of a host's addresses answers first. As in RFC 8305, it begins the next attempt when one has
 * failed or is slow. It runs on the network's thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every attempt ends in the one promise.
final class Connector {
    private static final long HEAD_START_MILLISECONDS = 250;

    /** Netty's pools are fast only on its own threads, and a client's loop mostly runs on its callers'. */
    private static final ByteBufAllocator ON_HEAP = new PreferHeapByteBufAllocator(UnpooledByteBufAllocator.DEFAULT);

    private final EventLoop loop;
    private final int port;
    private final Promise<Channel> connected;
    private final ArrayDeque<InetAddress> untried = new ArrayDeque<>();
    private final List<ChannelFuture> underWay = new ArrayList<>();

    private Connector(EventLoop loop, int port) {
        this.loop = loop;
        this.port = port;
        this.connected = loop.newPromise();
    }

    /** The channel has read nothing by the time that the future's listeners run. Cancelling it ends every attempt. */
    static Future<Channel> connect(EventLoop loop, Address address) {
        var connector = new Connector(loop, address.port());
        connector.connected.addListener(done -> connector.endAttempts());
        HostNames.resolve(address.host()).whenCompleteAsync(connector::resolved, loop);
        return connector.connected;
    }

    private void resolved(List<InetAddress> found, @Nullable Throwable failure) {
        if (failure != null) {
            connected.tryFailure(failure);
        } else {
            untried.addAll(found);
            tryNext();
        }
    }

    private void tryNext() {
        if (connected.isDone() || untried.isEmpty()) {
            return;
        }
        ChannelFuture attempt = new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.ALLOCATOR, ON_HEAP)
                .option(ChannelOption.TCP_NODELAY, true)
                .option(ChannelOption.SO_KEEPALIVE, true)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(untried.remove(), port);
        underWay.add(attempt);
        attempt.addListener(done -> ended(attempt));
        if (!untried.isEmpty()) {
            loop.schedule(this::tryNext, HEAD_START_MILLISECONDS, TimeUnit.MILLISECONDS);
        }
    }

    private void ended(ChannelFuture attempt) {
        underWay.remove(attempt);
        if (attempt.isSuccess()) {
            if (!connected.trySuccess(attempt.channel())) {
                attempt.channel().close();
            }
        } else if (untried.isEmpty() && underWay.isEmpty()) {
            connected.tryFailure(attempt.cause());
        } else {
            tryNext();
        }
    }

    private void endAttempts() {
        List.copyOf(underWay).forEach(attempt -> attempt.channel().close());
    }
}
