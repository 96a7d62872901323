package io.tallystick.client;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The value that a call returned, and whether that value is final yet. */
public final class Result<T> {
    private final T value;
    private final CompletableFuture<Void> finality;

    Result(T value, CompletableFuture<Void> finality) {
        this.value = value;
        this.finality = finality;
    }

    /** A result that is final when all its parts are. */
    static <T> Result<T> of(T value, List<? extends Result<?>> parts) {
        var finalities = parts.stream().map(Result::finality).toArray(CompletableFuture<?>[]::new);
        return new Result<>(value, CompletableFuture.allOf(finalities));
    }

    static <T> Result<T> ofFinal(T value) {
        return new Result<>(value, CompletableFuture.allOf());
    }

    public T value() {
        return value;
    }

    /** Whether the result is proved to be part of the store's history. Once this is true, it stays true. */
    public boolean isFinal() {
        return finality.isDone() && !finality.isCompletedExceptionally();
    }

    /**
     * Completes when the result becomes final. Fails with an {@link IntegrityViolationException} or an {@link
     * UnconfirmedException} once the result is known never to become final. Calling this does not make the server
     * verify sooner.
     */
    public CompletableFuture<T> whenFinal() {
        return finality.thenApply(unused -> value);
    }

    CompletableFuture<Void> finality() {
        return finality;
    }

    @Override
    public String toString() {
        return value + (isFinal() ? " (final)" : " (not final)");
    }
}
