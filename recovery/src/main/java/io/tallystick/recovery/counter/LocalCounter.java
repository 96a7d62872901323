package io.tallystick.recovery.counter;

import io.tallystick.shard.Counter;
import io.tallystick.shard.ShardUnavailableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** The counter of a single node: one endorser, called directly. Requests that queue up during one sync share the next. */
public final class LocalCounter implements Counter {
    /** The endorser, as bytes in and bytes out. One thread at a time calls it. */
    public interface Port {
        List<byte[]> answer(List<byte[]> requests) throws IOException;
    }

    private final Port endorser;
    private final IntToLongFunction promisedEra;
    private final Executor thread;
    private final Queue<Question> waiting = new ConcurrentLinkedQueue<>();
    private @Nullable IOException failure;
    private volatile boolean answering;

    private record Question(byte[] request, CompletableFuture<List<byte[]>> answers) {}

    public LocalCounter(Port endorser, IntToLongFunction promisedEra, Executor thread) {
        this.endorser = endorser;
        this.promisedEra = promisedEra;
        this.thread = thread;
    }

    @Override
    public synchronized CompletableFuture<Long> promisedEra(int shard) {
        return CompletableFuture.completedFuture(promisedEra.applyAsLong(shard));
    }

    @Override
    public CompletableFuture<List<byte[]>> ask(byte[] request) {
        return askAll(List.of(request)).get(0);
    }

    /** Like {@link #ask}, for requests that are to share a sync. */
    public List<CompletableFuture<List<byte[]>>> askAll(List<byte[]> requests) {
        List<Question> questions = requests.stream()
                .map(request -> new Question(request, new CompletableFuture<>()))
                .toList();
        waiting.addAll(questions);
        thread.execute(this::answerWaiting);
        return questions.stream().map(Question::answers).toList();
    }

    @Override
    public boolean isBusy() {
        return answering;
    }

    private synchronized void answerWaiting() {
        var questions = new ArrayList<Question>();
        for (Question question; (question = waiting.poll()) != null; ) {
            questions.add(question);
        }
        answering = true;
        try {
            // After a failed sync nobody knows what the disk holds, so the endorser answers no more.
            if (failure == null && !questions.isEmpty()) {
                List<byte[]> answers = endorser.answer(
                        questions.stream().map(Question::request).toList());
                for (int i = 0; i < questions.size(); i++) {
                    questions.get(i).answers.complete(List.of(answers.get(i)));
                }
            }
        } catch (IOException e) {
            failure = e;
        } catch (ShardUnavailableException lost) {
            // An endorser in another process may be back for the next question.
            questions.forEach(question -> question.answers.completeExceptionally(lost));
        } catch (RuntimeException e) {
            failure = new IOException(e);
        } finally {
            answering = false;
        }
        if (failure != null) {
            for (Question question : questions) {
                question.answers.completeExceptionally(failure);
            }
        }
    }
}
