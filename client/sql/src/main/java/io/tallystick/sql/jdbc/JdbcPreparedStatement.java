package io.tallystick.sql.jdbc;

import io.tallystick.sql.engine.Answer;
import io.tallystick.sql.engine.Session;
import io.tallystick.sql.plan.Compiled;
import io.tallystick.sql.value.Field;
import io.tallystick.sql.value.Row;
import io.tallystick.sql.value.State;
import java.lang.reflect.Method;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A {@link PreparedStatement}. Its plan is the connection's, which keeps them by their text. */
final class JdbcPreparedStatement extends JdbcStatement {
    private final String sql;
    private final Optional<Compiled> described;
    private final Row values;
    private final BitSet given = new BitSet();
    private final List<Row> batch = new ArrayList<>();

    JdbcPreparedStatement(JdbcConnection connection, String text) {
        super(connection);
        sql = Session.only(text);
        described = connection.session.describe(sql);
        values = new Row(described.map(compiled -> compiled.parameters().size()).orElse(0));
    }

    @Override
    Class<? extends Statement> type() {
        return PreparedStatement.class;
    }

    @Override
    Answer run(Object[] arguments, Predicate<Boolean> allowsQuery) {
        if (arguments.length > 0) {
            throw State.SYNTAX.failure("a prepared statement has its text already");
        }
        return run(sql, parameters(), allowsQuery);
    }

    private Row parameters() {
        if (given.nextClearBit(0) < values.width()) {
            throw State.PARAMETERS.failure("parameter " + (given.nextClearBit(0) + 1) + " has no value; set it");
        }
        return values.resized(values.width());
    }

    /** Every setter takes an index and a value, and some a calendar or a length. */
    @Override
    @Nullable
    Object otherwise(Method method, Object[] arguments) throws SQLException {
        if (method.getDeclaringClass() != PreparedStatement.class
                || !method.getName().startsWith("set")) {
            return super.otherwise(method, arguments);
        }
        int index = (Integer) arguments[0] - 1;
        if (index < 0 || index >= values.width()) {
            throw State.NO_SUCH_INDEX.failure("the statement has " + values.width() + " parameters, counted from 1");
        }
        Object value = method.getName().equals("setNull") ? null : arguments[1];
        Object extra = arguments.length > 2 && !method.getName().equals("setObject") ? arguments[2] : null;
        values.set(index, value == null ? null : JavaValues.fromJava(value, extra));
        given.set(index);
        return null;
    }

    public void clearParameters() {
        given.clear();
    }

    public void addBatch() {
        batch.add(parameters());
    }

    @Override
    public void addBatch(String other) {
        throw State.SYNTAX.failure("a prepared statement has its text already");
    }

    @Override
    public void clearBatch() {
        batch.clear();
    }

    @Override
    void runBatch(LongConsumer counts) {
        connection.session.executeBatch(sql, batch, startClock(), counts);
    }

    public @Nullable ResultSetMetaData getMetaData() {
        return described
                .filter(compiled -> compiled.change() == null)
                .map(compiled -> new JdbcFields(lock, compiled.fields()).as(ResultSetMetaData.class))
                .orElse(null);
    }

    public ParameterMetaData getParameterMetaData() {
        return new JdbcFields(
                        lock,
                        described.stream()
                                .flatMap(compiled -> compiled.parameters().stream())
                                .map(type -> new Field("?", type, true))
                                .toList())
                .as(ParameterMetaData.class);
    }
}
