package io.tallystick.client;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.Future;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.Contact;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One TCP connection for each shard, all on one event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close shows up as the channel going inactive.
final class NettyNetwork implements Network {
    private final Supplier<List<Address>> addresses;
    private final @Nullable SslContext tls;
    private final LoopDriver driver = new LoopDriver();
    private final EventLoop loop = driver.loop();
    private volatile boolean closed;

    NettyNetwork(Supplier<List<Address>> addresses, @Nullable SslContext tls) {
        this.addresses = addresses;
        this.tls = tls;
    }

    /** Trusts only the cluster's own authority, and any node that it vouches for: names and addresses are only hints. */
    static @Nullable SslContext tls(Contact contact) throws IOException {
        try {
            return contact.usesTls()
                    ? SslContextBuilder.forClient()
                            .trustManager((X509Certificate) CertificateFactory.getInstance("X.509")
                                    .generateCertificate(new ByteArrayInputStream(contact.authority())))
                            .endpointIdentificationAlgorithm(null)
                            .protocols("TLSv1.3")
                            .build()
                    : null;
        } catch (CertificateException e) {
            throw new IOException(
                    "the tls line of the client's configuration is not a certificate; get a fresh copy from the cluster's owner",
                    e);
        }
    }

    @Override
    public List<Address> addresses() {
        return addresses.get();
    }

    @Override
    public Link connect(Address address, int shard, Listener listener) {
        var link = new NettyLink(listener, address.toString());
        loop.execute(() -> link.open(address));
        return link;
    }

    @Override
    public void execute(Runnable task) {
        if (closed) {
            throw new RejectedExecutionException();
        }
        loop.execute(task);
    }

    @Override
    public void schedule(Runnable task, long delayNanos) {
        loop.schedule(task, delayNanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public long nanos() {
        return System.nanoTime();
    }

    @Override
    public boolean isOwnThread() {
        return LoopDriver.isDriving();
    }

    @Override
    public void serve(Supplier<Demand> demand) {
        driver.serve(demand);
    }

    @Override
    public <F extends CompletableFuture<?>> F drive(Supplier<F> call, long nanos) {
        return driver.drive(call, nanos);
    }

    @Override
    public void close() {
        closed = true;
        loop.shutdownGracefully();
    }

    private final class NettyLink extends SimpleChannelInboundHandler<ByteBuf> implements Link {
        private final Listener listener;
        private final String name;
        private @Nullable Future<Channel> connecting;
        private @Nullable Channel channel;
        private boolean ended;

        NettyLink(Listener listener, String name) {
            this.listener = listener;
            this.name = name;
        }

        void open(Address target) {
            if (ended) {
                return;
            }
            Future<Channel> attempt = Connector.connect(loop, target);
            connecting = attempt;
            attempt.addListener(done -> {
                if (done.isSuccess()) {
                    adopt(attempt.getNow());
                } else {
                    end("nothing answers at " + name + " (" + reason(done.cause())
                            + "); start the server, or correct the address");
                }
            });
        }

        private void adopt(Channel opened) {
            channel = opened;
            if (ended) {
                opened.close();
                return;
            }
            if (tls != null) {
                opened.pipeline().addLast(tls.newHandler(opened.alloc()));
            }
            var framing = new LengthFieldBasedFrameDecoder(Limits.MESSAGE_BYTES, 0, Integer.BYTES, 0, Integer.BYTES);
            opened.pipeline().addLast(framing, this);
            listener.connected();
        }

        @Override
        public void send(byte[] message) {
            Channel open = requireNonNull(channel);
            ByteBuf out = open.alloc().ioBuffer(Integer.BYTES + message.length);
            open.writeAndFlush(out.writeInt(message.length).writeBytes(message), open.voidPromise());
        }

        @Override
        public void close() {
            ended = true;
            if (channel != null) {
                channel.close();
            } else if (connecting != null) {
                connecting.cancel(false);
            }
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf message) {
            if (!ended) {
                listener.received(ByteBufUtil.getBytes(message));
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            loop.execute(() -> end(name + " closed the connection"));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            String why = cause.getCause() instanceof SSLException
                    ? "TLS with " + name
                            + " failed, so it is not a node of this store or does not use TLS; get a fresh client.conf from the owner"
                    : cause instanceof DecoderException
                            ? name + " is not a Tallystick server; correct the address"
                            : "the connection to " + name + " failed (" + reason(cause) + ")";
            // A write can fail while the listener is in the middle of sending.
            loop.execute(() -> end(why));
        }

        private void end(String why) {
            if (!ended) {
                close();
                listener.closed(why);
            }
        }
    }

    private static String reason(Throwable failure) {
        Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
        return Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
    }
}
