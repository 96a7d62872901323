package io.tallystick.redis.command;

import io.tallystick.redis.data.BatchScheduler;
import io.tallystick.redis.data.Store;
import io.tallystick.redis.data.Watches;
import java.util.Optional;
import java.util.function.IntSupplier;

/**
 * What all of a gateway's connections share.
 *
 * @param connectionCount gives the number of open connections
 */
public record Services(
        Store store,
        BatchScheduler scheduler,
        Watches watches,
        Optional<String> password,
        IntSupplier connectionCount,
        long startedAt) {}
