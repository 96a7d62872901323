package io.tallystick.redis.data;

import java.util.Map;

/**
 * The records from one cursor up to the next.
 *
 * @param next the next cursor, or 0 if there are no more records
 */
public record ScanPage(Map<String, byte[]> records, long next) {}
