package io.tallystick.enclave.counter;

import io.tallystick.protocol.Mark;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.SigningKey;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * One member of the counter. For each shard it holds the era that it has promised and the highest mark that it was
 * given. Its key is part of its state, so there is no endorser with the old key and an empty memory. Not thread-safe.
 */
public final class Endorser {
    /** Where the state outlives the process. */
    public interface Store {
        /** Returns only when {@code state} would survive a power cut. */
        void save(byte[] state) throws IOException;
    }

    private static final class Entry {
        long era;
        /** The nonce of the verifier start that the era was promised to. */
        byte[] holder = new byte[CounterRequest.NONCE_BYTES];

        Mark mark = Mark.NONE;
    }

    private final Hmac requestKey;
    private final Hmac answerKey;
    private final Store store;
    private final SigningKey key;
    private final List<Entry> shards = new ArrayList<>();
    private byte[] saved;

    /** Resumes from the last state that {@code store} saved, or from a {@link #newState}. */
    public Endorser(ClusterSecret secret, byte[] state, Store store) {
        this.requestKey = secret.counterKey();
        this.answerKey = secret.endorsementKey();
        this.store = store;
        this.saved = state.clone();
        var in = new Reader(state);
        key = new SigningKey(in.raw(Keys.BYTES));
        while (in.hasMore()) {
            var entry = new Entry();
            entry.era = in.i64();
            entry.holder = in.raw(CounterRequest.NONCE_BYTES);
            entry.mark = Mark.read(in);
            shards.add(entry);
        }
    }

    /** The state of an endorser with a new key, which has promised nothing. */
    public static byte[] newState(int shardCount, SecureRandom random) {
        return encode(SigningKey.generate(random), Collections.nCopies(shardCount, new Entry()));
    }

    public PublicKey publicKey() {
        return key.publicKey();
    }

    /** The era promised last. The host needs it to pick the next, and gains nothing by picking another. */
    public long promisedEra(int shard) {
        return shards.get(shard).era;
    }

    /** How far the shard's history is final. */
    public Mark mark(int shard) {
        return shards.get(shard).mark;
    }

    /**
     * Answers each request, with one save for all. A request that no verifier made, or for an unknown shard, gets an
     * empty answer.
     */
    public List<byte[]> answer(List<byte[]> requests) throws IOException {
        var answers = new ArrayList<byte[]>();
        for (byte[] bytes : requests) {
            CounterRequest request = CounterRequest.check(requestKey, bytes);
            if (request == null || request.shard >= shards.size()) {
                answers.add(new byte[0]);
            } else {
                Entry entry = shards.get(request.shard);
                boolean granted = grant(entry, request);
                answers.add(Endorsement.seal(answerKey, key.publicKey(), bytes, granted, entry.mark));
            }
        }
        byte[] state = encode(key, shards);
        // No answer leaves before the state is safe: a crash must not take back a promise.
        if (!Arrays.equals(state, saved)) {
            store.save(state);
            saved = state;
        }
        return answers;
    }

    private static boolean grant(Entry entry, CounterRequest request) {
        // Stops a fenced verifier from making anything final.
        if (request.era < entry.era) {
            return false;
        }
        if (request.era > entry.era) {
            entry.era = request.era;
            entry.holder = request.nonce;
        }
        if (request.kind == CounterRequest.PROMISE) {
            // Stops two verifiers from sharing an era. The holder may ask again, since its answer can be lost.
            return Arrays.equals(entry.holder, request.nonce);
        }
        // Stops an old request, played again, from lowering the mark.
        entry.mark = entry.mark.max(request.mark);
        return true;
    }

    private static byte[] encode(SigningKey key, List<Entry> shards) {
        var out = new Buffer().raw(key.revealSeed());
        for (Entry entry : shards) {
            entry.mark.write(out.i64(entry.era).raw(entry.holder));
        }
        return out.toArray();
    }
}
