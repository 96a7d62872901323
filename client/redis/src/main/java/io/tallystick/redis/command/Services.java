package io.tallystick.redis.command;

import io.tallystick.redis.data.Combiner;
import io.tallystick.redis.data.Store;
import io.tallystick.redis.data.Watches;
import java.util.Optional;
import java.util.function.IntSupplier;

/**
 * What all of a gateway's connections share.
 *
 * @param connections how many are open
 */
public record Services(
        Store store,
        Combiner combiner,
        Watches watches,
        Optional<String> password,
        IntSupplier connections,
        long startedAt) {}
