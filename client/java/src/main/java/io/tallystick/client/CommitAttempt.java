package io.tallystick.client;

import io.tallystick.protocol.commit.CommitRequest;
import io.tallystick.protocol.commit.Id;
import io.tallystick.protocol.commit.Plan;
import io.tallystick.protocol.crypto.PublicKey;

/** One attempt at a commit across shards. An attempt that is aborted is followed by one with another id. */
record CommitAttempt(long start, Plan plan, byte[] planDigest, Id id) {
    static CommitAttempt of(PublicKey client, long start, Plan plan) {
        byte[] digest = plan.digest();
        return new CommitAttempt(start, plan, digest, Id.of(client, plan.decider(), start, digest));
    }

    /** Asks the decider to abort, or else to say that it has committed. */
    byte[] abort() {
        return CommitRequest.abort(start, planDigest);
    }

    TransactionId publicId() {
        return new TransactionId(plan.decider(), id, planDigest);
    }
}
