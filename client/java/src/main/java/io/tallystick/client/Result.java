package io.tallystick.client;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What a call returned, and whether it can be relied on yet. */
public final class Result<T> {
    private final T value;
    private final CompletableFuture<Void> finality;

    Result(T value, CompletableFuture<Void> finality) {
        this.value = value;
        this.finality = finality;
    }

    /** A result that is final when all its parts are. */
    static <T> Result<T> of(T value, List<? extends Result<?>> parts) {
        return new Result<>(
                value,
                CompletableFuture.allOf(parts.stream().map(Result::finality).toArray(CompletableFuture<?>[]::new)));
    }

    static <T> Result<T> ofFinal(T value) {
        return new Result<>(value, CompletableFuture.allOf());
    }

    public T value() {
        return value;
    }

    /** Whether the result is known to be part of the store's one true history. Once true, it stays so. */
    public boolean isFinal() {
        return finality.isDone() && !finality.isCompletedExceptionally();
    }

    /**
     * Completes when the result becomes final, or fails with an {@link IntegrityViolationException} or {@link
     * UnconfirmedException} when it is known that it never will. It does not hurry the server.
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
