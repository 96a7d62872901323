package io.tallystick.shard.engine;

import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.commit.Voucher;
import io.tallystick.protocol.request.Status;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.link.InstructionWriter;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Runs the requests that hosts make of this shard for themselves, and collects their vouchers. Only the shard's thread uses it. */
final class HostRequests {
    /** Room for a report from every shard. */
    private static final int MAX_BYTES = 256 << 10;

    /** The voucher has no bytes if the request earned none. */
    record Answer(Reader payload, byte[] voucher) {}

    private record Checked(byte[] request, CompletableFuture<Answer> answer) {}

    private record Run(long epoch, Reader payload, CompletableFuture<Answer> answer) {}

    private final InstructionWriter instructions;
    private final Epochs epochs;
    private final ArrayDeque<Checked> checked = new ArrayDeque<>();
    private final ArrayDeque<Run> awaitingVouchers = new ArrayDeque<>();

    private final Set<CompletableFuture<Answer>> unanswered = new HashSet<>();

    private boolean stopped;

    HostRequests(InstructionWriter instructions, Epochs epochs) {
        this.instructions = instructions;
        this.epochs = epochs;
    }

    /** The request may be any bytes at all. The answer comes on the shard's thread. */
    @SuppressWarnings("CollectionUndefinedEquality") // The set goes by identity.
    CompletableFuture<Answer> submit(byte[] request) {
        // Keeping within the verifier's bound is what lets vouchers be matched to requests by their order.
        if (stopped
                || epochs.certified() == 0
                || unanswered.size() >= VerifierPort.WAITING_VOUCHERS
                || request.length > MAX_BYTES) {
            return CompletableFuture.failedFuture(
                    ShardUnavailableException.stopped("the shard takes no such request now"));
        }
        var answer = new CompletableFuture<Answer>();
        unanswered.add(answer);
        var unused = answer.whenComplete((done, failure) -> unanswered.remove(answer));
        instructions.checkVouchers(request, (genuine, reason) -> {
            if (genuine) {
                checked.add(new Checked(request, answer));
            } else {
                answer.completeExceptionally(ShardUnavailableException.refused("a voucher is not genuine"));
            }
        });
        return answer;
    }

    /** Runs the next request whose vouchers the verifier has checked, and returns whether there was one. */
    boolean runNext(Engine engine, long now) {
        Checked next = checked.poll();
        if (next == null) {
            return false;
        }
        Engine.HostResult result = engine.runForHost(next.request);
        if (result.earnsVoucher()) {
            awaitingVouchers.add(new Run(epochs.newest(), result.payload(), next.answer));
            epochs.replied(Frame.VERIFY, now);
            return true;
        }
        if (result.status() == Status.WRITTEN) {
            epochs.replied(0, now);
        }
        next.answer.complete(new Answer(result.payload(), new byte[0]));
        return true;
    }

    /** Call this just after the instruction that certifies the epoch. */
    void collect(long epoch) {
        if (!awaitingVouchers.isEmpty() && awaitingVouchers.getFirst().epoch <= epoch) {
            instructions.collectVouchers((done, vouchers) -> {
                for (var in = new Reader(vouchers); in.hasMore(); ) {
                    Run run = awaitingVouchers.remove();
                    run.answer.complete(new Answer(run.payload, in.raw(Voucher.BYTES)));
                }
            });
        }
    }

    void stop() {
        stopped = true;
        List.copyOf(unanswered)
                .forEach(answer ->
                        answer.completeExceptionally(ShardUnavailableException.stopped("the shard has stopped")));
    }
}
