package io.tallystick.node.verifier;

import io.tallystick.node.lifecycle.Threads;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.shard.link.VerifierPipeline;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.LongConsumer;

/** A fresh verifier in the trusted process. The shard's thread sends its batches, and a thread here takes the answers that it does not wait for. */
public final class RemoteVerifier implements VerifierPipeline {
    private final Wire wire;
    private final ExecutorService receiver;

    public RemoteVerifier(Address address, int shard) {
        this.wire = new Wire(address, shard);
        this.receiver = Threads.single("verifier-answers-" + shard);
    }

    @Override
    public CompletableFuture<byte[]> send(byte[] batch, int length, LongConsumer took) {
        // The read starts before the send, so that its timeout also ends a send to a process that has stopped reading.
        CompletableFuture<byte[]> output = CompletableFuture.supplyAsync(() -> receive(took), receiver);
        wire.send(batch, length);
        return output;
    }

    @Override
    public byte[] exchange(byte[] batch, int length, LongConsumer took) {
        wire.send(batch, length);
        return receive(took);
    }

    private byte[] receive(LongConsumer took) {
        byte[] answer = wire.receive();
        took.accept(Bytes.i64(answer, 0));
        return Arrays.copyOfRange(answer, Long.BYTES, answer.length);
    }

    @Override
    public void close() {
        wire.close();
        receiver.shutdown();
    }
}
