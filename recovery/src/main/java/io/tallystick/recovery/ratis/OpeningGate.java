package io.tallystick.recovery.ratis;

import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener;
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

    private final ReadWriteLock opening = new ReentrantReadWriteLock();

    /** Waits for the offers that are being handled. The same thread must lift it. */
    void shut() {
        opening.writeLock().lock();
    }

    void lift() {
        opening.writeLock().unlock();
    }

    @Override
    public <I, O> ServerCall.Listener<I> interceptCall(
            ServerCall<I, O> call, Metadata headers, ServerCallHandler<I, O> next) {
        ServerCall.Listener<I> listener = next.startCall(call, headers);
        if (!call.getMethodDescriptor().getFullMethodName().equals(OFFER)) {
            return listener;
        }
        // An offer can come on a call that began before the gate was shut, so each message is looked at.
        return new ForwardingServerCallListener.SimpleForwardingServerCallListener<>(listener) {
            private boolean refused;

            @Override
            public void onMessage(I offer) {
                if (!refused && opening.readLock().tryLock()) {
                    try {
                        super.onMessage(offer);
                    } finally {
                        opening.readLock().unlock();
                    }
                } else if (!refused) {
                    refused = true;
                    call.close(Status.UNAVAILABLE.withDescription("a member is being opened"), new Metadata());
                }
            }

            @Override
            public void onHalfClose() {
                if (!refused) {
                    super.onHalfClose();
                }
            }
        };
    }
}
