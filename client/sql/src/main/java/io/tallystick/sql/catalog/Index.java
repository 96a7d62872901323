package io.tallystick.sql.catalog;

import java.util.List;

/**
 * The primary key, or another index.
 *
 * @param id begins its keys, and is never used again
 * @param ready false while it is being built: writers keep it up, and queries do not use it
 */
public record Index(int id, String name, List<Integer> columns, boolean unique, boolean ready) {}
