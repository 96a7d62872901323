package io.tallystick.recovery.ratis;

import io.tallystick.shard.checkpoint.BlockSink;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCallStreamObserver;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.jspecify.annotations.Nullable;

/** Calls between nodes that are not Raft's. They share its gRPC server, and so its port and its mutual TLS. */
public final class Rpc {
    /** Answers other nodes. A failure's message goes back to the caller. */
    public interface Handler {
        /** It must not block. */
        CompletableFuture<byte[]> call(byte[] request) throws IOException;

        /** It has a thread to itself. */
        void stream(byte[] request, BlockSink sink) throws IOException;
    }

    private static final String SERVICE = "tallystick.Peer";

    static final MethodDescriptor<byte[], byte[]> CALL = method("Call", MethodDescriptor.MethodType.UNARY);
    static final MethodDescriptor<byte[], byte[]> STREAM =
            method("Stream", MethodDescriptor.MethodType.SERVER_STREAMING);
    /** Both ends ping a silent connection this often, and so notice a machine that has gone. */
    static final int KEEP_ALIVE_SECONDS = 10;

    private static final long READY_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private Rpc() {}

    static ServerServiceDefinition service(Handler handler, Executor streams) {
        ServerCalls.ServerStreamingMethod<byte[], byte[]> onOwnThread = (request, caller) ->
                streams.execute(() -> stream(handler, request, (ServerCallStreamObserver<byte[]>) caller));
        return ServerServiceDefinition.builder(SERVICE)
                .addMethod(CALL, ServerCalls.asyncUnaryCall((request, caller) -> call(handler, request, caller)))
                .addMethod(STREAM, ServerCalls.asyncServerStreamingCall(onOwnThread))
                .build();
    }

    /** A call does not block, so it stays on the network's thread. Null leaves anything else to gRPC's pool. */
    static @Nullable Executor executorOf(ServerCall<?, ?> call, Metadata headers) {
        return call.getMethodDescriptor().getFullMethodName().equals(CALL.getFullMethodName()) ? Runnable::run : null;
    }

    private static void call(Handler handler, byte[] request, StreamObserver<byte[]> caller) {
        try {
            var unused = handler.call(request).whenComplete((answer, failure) -> {
                if (failure == null) {
                    caller.onNext(answer);
                    caller.onCompleted();
                } else {
                    refuse(caller, failure);
                }
            });
        } catch (IOException | RuntimeException e) {
            refuse(caller, e);
        }
    }

    private static void stream(Handler handler, byte[] request, ServerCallStreamObserver<byte[]> caller) {
        try {
            handler.stream(request, block -> {
                // gRPC would queue a whole checkpoint in memory for a slow reader.
                while (!caller.isReady()) {
                    if (caller.isCancelled()) {
                        throw new IOException("the caller has gone");
                    }
                    LockSupport.parkNanos(READY_POLL_NANOS);
                }
                caller.onNext(block);
            });
            caller.onCompleted();
        } catch (IOException | RuntimeException e) {
            refuse(caller, e);
        }
    }

    private static void refuse(StreamObserver<byte[]> caller, Throwable failure) {
        Throwable cause = failure instanceof CompletionException
                ? Objects.requireNonNullElse(failure.getCause(), failure)
                : failure;
        caller.onError(
                Status.FAILED_PRECONDITION.withDescription(cause.getMessage()).asException());
    }

    private static MethodDescriptor<byte[], byte[]> method(String name, MethodDescriptor.MethodType type) {
        var bytes = new MethodDescriptor.Marshaller<byte[]>() {
            @Override
            public InputStream stream(byte[] message) {
                return new ByteArrayInputStream(message);
            }

            @Override
            public byte[] parse(InputStream message) {
                try {
                    return message.readAllBytes();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
        return MethodDescriptor.newBuilder(bytes, bytes)
                .setType(type)
                .setFullMethodName(SERVICE + "/" + name)
                .build();
    }
}
