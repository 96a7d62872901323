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
 */
public record Task(List<String> keys, Function<Database, Reply> body, Consumer<Reply> done) {}
