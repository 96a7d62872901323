package io.tallystick.recovery.counter;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.counter.CounterRequest;
import io.tallystick.protocol.counter.Endorsement;
import io.tallystick.shard.Counter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A node's way to a replicated counter. The requests that its shards make during one round share the next. The endorsers
 * are asked directly, since only their own answers to a fresh nonce convince a verifier. Without a majority it keeps trying,
 * until the caller cancels. Thread-safe.
 *
 * <p>Raft orders each promise first, so that rivals do not split the endorsers. An advance needs no order, because an endorser
 * keeps the highest position that it was given. Raft carries the latest advances afterwards, for an endorser that was away.
 */
public final class ClusterCounter implements Counter {
    public interface Timer {
        void schedule(Runnable task, long delayNanos);
    }

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long CATCH_UP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private record Question(byte[] request, CounterRequest fields, CompletableFuture<List<byte[]>> answers) {}

    private final Members members;
    private final Timer timer;
    private final Lane ordered = new Lane(true);
    private final Lane direct = new Lane(false);
    /** For each shard, the last position that a majority stored. Its era is the one that it was stored under. */
    private final Map<Integer, Position> stored = new HashMap<>();

    /** For each shard, the request that stored that position, until Raft has it. */
    private final Map<Integer, byte[]> unordered = new TreeMap<>();

    private boolean catchingUp;

    public ClusterCounter(Members members, Timer timer) {
        this.members = members;
        this.timer = timer;
    }

    @Override
    public CompletableFuture<Long> promisedEra(int shard) {
        CompletableFuture<CounterStatus> survey = survey(shard);
        CompletableFuture<Long> era = survey.thenApply(CounterStatus::promisedEra);
        var unused = era.whenComplete((value, cancelled) -> survey.cancel(false));
        return era;
    }

    /** Completes with what a majority of the endorsers say. */
    public CompletableFuture<CounterStatus> survey(int shard) {
        var agreed = new CompletableFuture<CounterStatus>();
        survey(shard, agreed);
        return agreed;
    }

    private synchronized void survey(int shard, CompletableFuture<CounterStatus> agreed) {
        if (agreed.isDone()) {
            return;
        }
        Members.Roster roster = members.roster();
        var answers = new ArrayList<CounterStatus>();
        CompletableFuture<?>[] calls = roster.nodes().stream()
                .map(node -> members.survey(node, shard).thenAccept(answer -> {
                    synchronized (this) {
                        if (answer.setNumber() == roster.setNumber()) {
                            answers.add(answer);
                        }
                        if (answers.size() >= roster.majority()) {
                            agreed.complete(CounterStatus.agreed(answers, roster.majority()));
                        }
                    }
                }))
                .toArray(CompletableFuture<?>[]::new);
        var unused = CompletableFuture.allOf(calls).whenComplete((none, failure) -> {
            if (!agreed.isDone()) {
                timer.schedule(() -> survey(shard, agreed), RETRY_NANOS);
            }
        });
    }

    @Override
    public synchronized CompletableFuture<List<byte[]>> ask(byte[] request) {
        CounterRequest fields = CounterRequest.unchecked(request);
        var question = new Question(request, fields, new CompletableFuture<>());
        (fields.kind == CounterRequest.PROMISE ? ordered : direct).add(List.of(question));
        return question.answers;
    }

    private void noteStored(Question advance) {
        Position position = advance.fields.logHead.position();
        if (!position.equals(stored.put(advance.fields.shard, position))) {
            unordered.put(advance.fields.shard, advance.request);
            scheduleCatchUp();
        }
    }

    private void scheduleCatchUp() {
        if (!catchingUp && !unordered.isEmpty()) {
            catchingUp = true;
            timer.schedule(this::catchUp, CATCH_UP_NANOS);
        }
    }

    private synchronized void catchUp() {
        var sent = new TreeMap<>(unordered);
        var unused = members.order(List.copyOf(sent.values())).whenComplete((none, failure) -> {
            synchronized (this) {
                if (failure == null) {
                    sent.forEach(unordered::remove);
                }
                catchingUp = false;
                scheduleCatchUp();
            }
        });
    }

    /** Rounds, one at a time. Promises have their own, so that nothing else waits for Raft. */
    private final class Lane {
        private final boolean throughRaft;
        private final List<Question> waiting = new ArrayList<>();
        private @Nullable Round current;

        Lane(boolean throughRaft) {
            this.throughRaft = throughRaft;
        }

        void add(List<Question> questions) {
            synchronized (ClusterCounter.this) {
                waiting.addAll(questions);
                waiting.removeIf(question -> question.answers.isDone());
                if (current == null && !waiting.isEmpty()) {
                    current = new Round(this, List.copyOf(waiting));
                    waiting.clear();
                    current.begin();
                }
            }
        }

        void makeWay(Round finished) {
            if (current == finished) {
                current = null;
                add(List.of());
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Each failure is handled by trying again.
    private final class Round {
        private final Lane lane;
        private final List<Question> questions;
        private final List<byte[]> requests;
        private final Members.Roster roster = members.roster();
        private final List<List<byte[]>> replies = new ArrayList<>();
        private int ended;

        Round(Lane lane, List<Question> questions) {
            this.lane = lane;
            this.questions = questions;
            this.requests = questions.stream().map(Question::request).toList();
        }

        void begin() {
            (lane.throughRaft ? members.order(requests) : CompletableFuture.allOf()).whenComplete((none, failure) -> {
                if (failure == null) {
                    for (int node : roster.nodes()) {
                        members.endorse(node, requests).whenComplete((reply, silent) -> heard(reply));
                    }
                } else {
                    retry();
                }
            });
        }

        private void heard(@Nullable List<byte[]> reply) {
            synchronized (ClusterCounter.this) {
                if (reply != null && reply.size() == questions.size()) {
                    replies.add(reply);
                }
                if (replies.size() >= roster.majority()) {
                    for (int i = 0; i < questions.size(); i++) {
                        decide(i);
                    }
                    lane.makeWay(this);
                }
                if (++ended == roster.nodes().size()) {
                    retry();
                }
            }
        }

        /** A refusal decides it too: the verifier has been fenced, and asking again would not change that. */
        private void decide(int index) {
            var answers = new ArrayList<byte[]>();
            boolean refused = false;
            for (List<byte[]> reply : replies) {
                Optional<Endorsement> answer =
                        parse(reply.get(index)).filter(parsed -> parsed.setNumber() == roster.setNumber());
                if (answer.isPresent()) {
                    answers.add(reply.get(index));
                    refused |= !answer.get().granted();
                }
            }
            Question question = questions.get(index);
            if ((refused || answers.size() >= roster.majority()) && !question.answers.isDone()) {
                if (!refused && question.fields.kind == CounterRequest.ADVANCE) {
                    noteStored(question);
                }
                question.answers.complete(answers);
            }
        }

        private void retry() {
            synchronized (ClusterCounter.this) {
                if (questions.stream().anyMatch(question -> !question.answers.isDone())) {
                    timer.schedule(() -> lane.add(questions), RETRY_NANOS);
                }
                lane.makeWay(this);
            }
        }
    }

    private static Optional<Endorsement> parse(byte[] answer) {
        try {
            return Optional.of(Endorsement.unchecked(answer));
        } catch (MalformedException noAnswer) {
            return Optional.empty();
        }
    }
}
