package io.tallystick.recovery.ratis;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;

/**
 * Holds off a leader's offers of a snapshot while a member is being opened. Ratis 3.3 acts on one that comes before the
 * member's log is loaded, and the start then fails. The leader offers it again.
 */
final class OpeningGate implements ServerInterceptor {
    private static final String OFFER =
            RaftServerProtocolServiceGrpc.getInstallSnapshotMethod().getFullMethodName();

    private final AtomicInteger opening = new AtomicInteger();

    void shut() {
        opening.incrementAndGet();
    }

    void lift() {
        opening.decrementAndGet();
    }

    @Override
    public <I, O> ServerCall.Listener<I> interceptCall(
            ServerCall<I, O> call, Metadata headers, ServerCallHandler<I, O> next) {
        if (opening.get() > 0 && call.getMethodDescriptor().getFullMethodName().equals(OFFER)) {
            call.close(Status.UNAVAILABLE.withDescription("a member is being opened"), new Metadata());
            return new ServerCall.Listener<>() {};
        }
        return next.startCall(call, headers);
    }
}
