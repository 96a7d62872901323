package io.tallystick.redis.data;

import java.util.NavigableMap;

/**
 * The records from one cursor up to the next.
 *
 * @param next 0 if there are no more
 */
public record ScanPage(NavigableMap<String, byte[]> records, long next) {}
