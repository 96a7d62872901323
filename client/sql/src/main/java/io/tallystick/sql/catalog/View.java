package io.tallystick.sql.catalog;

import java.util.List;

/**
 * A view.
 *
 * @param sources for each column, its name in the query; a {@code *} there may have grown since
 * @param uses the tables and views that it reads
 */
public record View(String name, String sql, List<String> columns, List<String> sources, List<String> uses) {}
