package io.tallystick.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.verifier.Answer;
import io.tallystick.tests.support.Scheduler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Any bytes in place of one batch of an honest run. The verifier answers or raises an alarm, and never throws. */
final class BatchTarget implements Target {
    /** The honest batches that follow, which meet whatever state the input has left. */
    private static final int LATER_BATCHES = 4;

    private final SmallStore store = new SmallStore();
    /** A start from nothing and some requests, and then a start from a checkpoint and a log. */
    private final List<List<byte[]>> runs = new ArrayList<>();

    BatchTarget() throws IOException {
        runs.add(List.copyOf(store.batches.subList(0, 40)));
        var restart = new ArrayList<byte[]>();
        store.shard.crash();
        store.start(store.disk, store.cluster.restartEndorser(0), new Scheduler(), restart)
                .start();
        runs.add(restart);
    }

    @Override
    public List<byte[]> seeds() {
        var seeds = new ArrayList<byte[]>();
        runs.forEach(run -> run.forEach(batch -> seeds.add(Target.inMode(seeds.size(), batch))));
        return seeds;
    }

    @Override
    public void accept(byte[] input) {
        int place = Target.mode(input, runs.get(0).size() + runs.get(1).size());
        List<byte[]> run = runs.get(place < runs.get(0).size() ? 0 : 1);
        place -= place < runs.get(0).size() ? 0 : runs.get(0).size();

        Verifier verifier = store.sameVerifier();
        run.subList(0, place)
                .forEach(batch -> assertThat(alarms(verifier, batch)).isFalse());
        boolean halted = alarms(verifier, Target.rest(input));
        for (byte[] batch : run.subList(place + 1, Math.min(run.size(), place + 1 + LATER_BATCHES))) {
            boolean now = alarms(verifier, batch);
            assertThat(now || !halted).as("an alarm is for good").isTrue();
            halted = now;
        }
    }

    private static boolean alarms(Verifier verifier, byte[] batch) {
        int kind = Answer.DONE;
        for (var in = new Reader(verifier.execute(batch, batch.length)); in.hasMore(); in.sized()) {
            kind = in.u8();
        }
        return kind == Answer.ALARM;
    }
}
