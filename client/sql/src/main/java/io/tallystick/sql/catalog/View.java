package io.tallystick.sql.catalog;

import java.util.List;

/**
 * A view.
 *
 * @param sources each column's name in the query, kept because a {@code *} may match more columns later
 * @param uses the tables and views that it reads
 */
public record View(String name, String sql, List<String> columns, List<String> sources, List<String> uses) {}
