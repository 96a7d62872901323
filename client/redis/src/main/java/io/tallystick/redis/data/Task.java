package io.tallystick.redis.data;

import io.tallystick.redis.wire.Reply;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Something to be done atomically on one shard.
 *
 * @param keys every key that the body may use
 * @param done is given the body's reply once that stands, or else an error
 * @param continues whether it is part of the same command as the task before, and shares its transaction if they fit
 */
public record Task(List<String> keys, Function<Database, Reply> body, Consumer<Reply> done, boolean continues) {
    public Task(List<String> keys, Function<Database, Reply> body, Consumer<Reply> done) {
        this(keys, body, done, false);
    }
}
