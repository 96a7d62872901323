package io.tallystick.recovery.ratis;

import io.tallystick.protocol.cluster.Address;
import io.tallystick.shard.checkpoint.BlockSink;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ClientCall;
import org.apache.ratis.thirdparty.io.grpc.Context;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.thirdparty.io.grpc.netty.GrpcSslContexts;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;

/** Makes {@link Rpc} calls, over one connection to each node. Thread-safe. */
public final class RpcClient implements Closeable {
    /** gRPC writes its own notes to a command's terminal otherwise. A logger's level lasts only while it is held. */
    private static final java.util.logging.Logger GRPC_LOG =
            java.util.logging.Logger.getLogger("org.apache.ratis.thirdparty");

    static {
        GRPC_LOG.setLevel(Level.SEVERE);
    }

    private final Optional<SslContext> tls;
    private final Map<Address, ManagedChannel> channels = new ConcurrentHashMap<>();

    public RpcClient(Optional<Credentials> credentials) throws IOException {
        tls = credentials.isEmpty()
                ? Optional.empty()
                : Optional.of(GrpcSslContexts.forClient()
                        .trustManager(credentials.get().authority())
                        .keyManager(credentials.get().key(), credentials.get().certificate())
                        .build());
    }

    /** Fails with an {@link IOException}. Callbacks run on a network thread, and must not block. */
    public CompletableFuture<byte[]> call(Address address, byte[] request, Duration timeout) {
        var answer = new CompletableFuture<byte[]>();
        CallOptions options = CallOptions.DEFAULT
                .withDeadlineAfter(timeout.toNanos(), TimeUnit.NANOSECONDS)
                .withExecutor(Runnable::run);
        ClientCalls.asyncUnaryCall(newCall(address, Rpc.CALL, options), request, new StreamObserver<byte[]>() {
            @Override
            public void onNext(byte[] message) {
                answer.complete(message);
            }

            @Override
            public void onError(Throwable failure) {
                answer.completeExceptionally(explain(address, failure));
            }

            @Override
            public void onCompleted() {}
        });
        return answer;
    }

    /** Returns when the node has sent its last block. */
    public void stream(Address address, byte[] request, BlockSink sink) throws IOException {
        ClientCall<byte[], byte[]> call = newCall(address, Rpc.STREAM, CallOptions.DEFAULT);
        try {
            for (Iterator<byte[]> blocks = ClientCalls.blockingServerStreamingCall(call, request); blocks.hasNext(); ) {
                sink.add(blocks.next());
            }
        } catch (StatusRuntimeException e) {
            throw explain(address, e);
        } finally {
            call.cancel("no more is wanted", null);
        }
    }

    /** gRPC would otherwise cancel it along with whichever incoming call this thread happens to be handling. */
    private ClientCall<byte[], byte[]> newCall(
            Address address, MethodDescriptor<byte[], byte[]> method, CallOptions options) {
        Context own = Context.ROOT.attach();
        try {
            return channel(address).newCall(method, options);
        } finally {
            Context.ROOT.detach(own);
        }
    }

    private IOException explain(Address address, Throwable failure) {
        Status status = Status.fromThrowable(failure);
        if (status.getCode() == Status.Code.FAILED_PRECONDITION) {
            return new RefusedCallException(
                    address, String.valueOf(status.getDescription()).replaceAll("[^ -~]", "?"));
        }
        // gRPC would otherwise wait up to two minutes before it tried a node that has come back.
        channel(address).resetConnectBackoff();
        return new IOException(address + " does not answer", failure);
    }

    private ManagedChannel channel(Address address) {
        return channels.computeIfAbsent(address, same -> {
            NettyChannelBuilder builder = NettyChannelBuilder.forAddress(address.host(), address.port())
                    .proxyDetector(target -> null)
                    .maxInboundMessageSize(RatisServer.MESSAGE_BYTES)
                    .keepAliveTime(Rpc.KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
                    .keepAliveTimeout(Rpc.KEEP_ALIVE_SECONDS, TimeUnit.SECONDS);
            return tls.map(builder::sslContext).orElseGet(builder::usePlaintext).build();
        });
    }

    @Override
    public void close() {
        channels.values().forEach(ManagedChannel::shutdownNow);
    }
}
