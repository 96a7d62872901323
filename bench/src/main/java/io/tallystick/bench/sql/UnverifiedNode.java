package io.tallystick.bench.sql;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.tallystick.bench.engine.UnverifiedEngine;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.request.Status;
import io.tallystick.recovery.log.FileLog;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.concurrent.Executors;

/**
 * A server with verification off: the same store, requests and synced log, over TCP. It has no verifier, MACs, epochs,
 * counter or checkpoints. Its arguments are a port and a directory for the log.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public final class UnverifiedNode {
    /** No reply leaves before the writes that came before it are durable. */
    private record Held(Channel channel, byte[] result, long lsn) {}

    private final EventLoopGroup thread = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final UnverifiedEngine engine = new UnverifiedEngine(256 << 20);
    private final ArrayDeque<Held> held = new ArrayDeque<>();
    private final FileLog log;
    private long lsn;

    private UnverifiedNode(Path directory) throws IOException {
        Files.createDirectories(directory);
        log = new FileLog(directory, Executors.newSingleThreadExecutor(), () -> thread.execute(this::release));
        log.beginAppending();
    }

    public static void main(String[] arguments) throws IOException {
        new UnverifiedNode(Path.of(arguments[1])).listen(Integer.parseInt(arguments[0]));
        System.out.println("ready on " + arguments[0]);
    }

    private void listen(int port) {
        new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        var frames = new LengthFieldBasedFrameDecoder(
                                Limits.MESSAGE_BYTES, 0, Integer.BYTES, 0, Integer.BYTES);
                        channel.pipeline().addLast(frames, new SimpleChannelInboundHandler<ByteBuf>() {
                            @Override
                            protected void channelRead0(ChannelHandlerContext context, ByteBuf request) {
                                serve(channel, ByteBufUtil.getBytes(request));
                            }
                        });
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), port)
                .syncUninterruptibly();
    }

    private void serve(Channel channel, byte[] request) {
        byte[] result = engine.run(request);
        if (Status.of(result[0]) == Status.WRITTEN) {
            log.append(++lsn, new byte[0], request);
        }
        held.add(new Held(channel, result, lsn));
        release();
    }

    private void release() {
        while (!held.isEmpty() && held.getFirst().lsn <= log.durableLsn()) {
            Held reply = held.remove();
            reply.channel.writeAndFlush(Unpooled.wrappedBuffer(reply.result));
        }
    }
}
