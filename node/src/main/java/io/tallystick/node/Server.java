package io.tallystick.node;

import static java.util.Objects.requireNonNull;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.shard.Connection;
import io.tallystick.shard.Session;
import java.io.Closeable;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The node's port. It is bound at once, and accepts connections from {@link #accept} on. */
final class Server implements Closeable {
    /** Gives a connection to the shard that its hello names. */
    interface Shards {
        Session connect(int shard, Connection connection);
    }

    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(
            Math.max(1, Runtime.getRuntime().availableProcessors() / 2),
            new DefaultThreadFactory("tallystick-network", true),
            NioIoHandler.newFactory());
    private final NetworkBudget budget = new NetworkBudget();
    private final Channel listener;
    private volatile @Nullable Function<SocketChannel, ClientConnection> connections;

    Server(InetSocketAddress address) {
        ChannelFuture bound = new ServerBootstrap()
                .group(group)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.AUTO_READ, false)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        channel.pipeline().addLast(requireNonNull(connections).apply(channel));
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        listener = bound.channel();
        if (!bound.isSuccess()) {
            close();
            throw new SetupException(
                    "cannot listen on " + address.getHostString() + ":" + address.getPort() + " ("
                            + bound.cause().getMessage() + "); choose another --port or --bind",
                    bound.cause());
        }
    }

    InetSocketAddress address() {
        return (InetSocketAddress) listener.localAddress();
    }

    void accept(Topology topology, Shards shards) {
        connections = channel -> new ClientConnection(channel, budget, topology, shards);
        listener.config().setAutoRead(true);
    }

    @Override
    public void close() {
        // The short quiet period lets the last notices reach their clients.
        group.shutdownGracefully(50, 2000, TimeUnit.MILLISECONDS).awaitUninterruptibly();
    }
}
