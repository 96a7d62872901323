package io.tallystick.bench.sql;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Statements on a connection, each prepared once. */
public final class Sql {
    public final Connection connection;

    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    public Sql(Connection connection) {
        this.connection = connection;
    }

    private PreparedStatement bind(String sql, Object... parameters) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            prepared.put(sql, statement);
        }
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }

    public int update(String sql, Object... parameters) throws SQLException {
        return bind(sql, parameters).executeUpdate();
    }

    /** Statements without parameters, with semicolons between. */
    public void script(String statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements.split(";", -1)) {
                statement.execute(sql);
            }
        }
    }

    public void batch(String sql, Stream<List<Object>> rows) throws SQLException {
        int count = 0;
        for (Iterator<List<Object>> each = rows.iterator(); each.hasNext(); ) {
            bind(sql, each.next().toArray()).addBatch();
            if (++count % 1000 == 0 || !each.hasNext()) {
                bind(sql).executeBatch();
            }
        }
    }

    public List<List<Object>> query(String sql, Object... parameters) throws SQLException {
        var rows = new ArrayList<List<Object>>();
        try (ResultSet result = bind(sql, parameters).executeQuery()) {
            int width = result.getMetaData().getColumnCount();
            while (result.next()) {
                var row = new ArrayList<Object>();
                for (int i = 1; i <= width; i++) {
                    row.add(requireNonNullElse(result.getObject(i), "NULL"));
                }
                rows.add(row);
            }
        }
        return rows;
    }

    /** The first value of the first row. */
    public Object value(String sql, Object... parameters) throws SQLException {
        return query(sql, parameters).get(0).get(0);
    }
}
