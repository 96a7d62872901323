package io.tallystick.sql.catalog;

import java.util.List;

/**
 * The primary key, or another index.
 *
 * @param id the prefix of the index's keys; an id is never reused
 * @param ready false while the index is being built: writers maintain it, but queries do not use it
 */
public record Index(int id, String name, List<Integer> columns, boolean unique, boolean ready) {}
