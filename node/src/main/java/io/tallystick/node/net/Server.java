package io.tallystick.node.net;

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
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.tallystick.node.home.SetupException;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.recovery.ratis.Credentials;
import io.tallystick.shard.Connection;
import io.tallystick.shard.engine.Session;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The node's port. It is bound at once, and accepts connections from {@link #accept} on. Its own threads look after a
 * connection until the hello and while it closes. In between, the connection belongs to its shard's thread.
 */
public final class Server implements Closeable {
    /** Gives a connection to the shard that its hello names. */
    public interface Shards {
        /** Returns the client's session, or empty if the client was refused. */
        Optional<Session> connect(int shard, Connection connection);

        /** Registers a channel with the event loop of the shard's thread. Returns empty if that thread cannot take it. */
        Optional<ChannelFuture> adopt(int shard, Channel channel);
    }

    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(
            Math.max(1, Runtime.getRuntime().availableProcessors() / 2),
            new DefaultThreadFactory("tallystick-network", true),
            NioIoHandler.newFactory());
    private final Channel listener;
    private volatile @Nullable SslContext tls;
    private volatile @Nullable Function<SocketChannel, ClientConnection> connections;

    public Server(InetSocketAddress address) {
        ChannelFuture bound = new ServerBootstrap()
                .group(group)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.AUTO_READ, false)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        if (tls != null) {
                            channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                        }
                        channel.pipeline().addLast(requireNonNull(connections).apply(channel));
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        listener = bound.channel();
        if (!bound.isSuccess()) {
            close();
            throw cannotListen(address, bound.cause());
        }
    }

    /** Checks a port before a library binds it, since that library ends the process if the port is in use. */
    public static void requireFree(InetSocketAddress address) {
        try (var probe = new ServerSocket()) {
            probe.setReuseAddress(true);
            probe.bind(address);
        } catch (IOException e) {
            throw cannotListen(address, e);
        }
    }

    private static SetupException cannotListen(InetSocketAddress address, Throwable cause) {
        return new SetupException(
                "cannot listen on " + address.getHostString() + ":" + address.getPort() + " (" + cause.getMessage()
                        + "); stop what uses it, or choose another --port or --bind",
                cause);
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.localAddress();
    }

    /** Clients whose cluster files are no later than {@code lastOutdatedVersion} are told to get the new one. */
    public void accept(
            Topology topology,
            int lastOutdatedVersion,
            Optional<Credentials> credentials,
            long heapBytes,
            Shards shards)
            throws IOException {
        var budget = new NetworkBudget(heapBytes);
        if (credentials.isPresent()) {
            // A client has no certificate: its hello, which the verifier checks, says who it is.
            tls = SslContextBuilder.forServer(
                            credentials.get().key(), credentials.get().certificate())
                    .protocols("TLSv1.3")
                    .build();
        }
        connections = channel -> new ClientConnection(channel, budget, topology, lastOutdatedVersion, shards);
        listener.config().setAutoRead(true);
    }

    @Override
    public void close() {
        // The short quiet period lets the last notices reach their clients.
        group.shutdownGracefully(50, 2000, TimeUnit.MILLISECONDS).awaitUninterruptibly();
    }
}
