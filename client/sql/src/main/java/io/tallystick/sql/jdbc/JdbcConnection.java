package io.tallystick.sql.jdbc;

import io.tallystick.sql.engine.Database;
import io.tallystick.sql.engine.Session;
import io.tallystick.sql.engine.Settings;
import io.tallystick.sql.storage.VerifiedStorage;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.State;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A {@link Connection}. Whatever isolation is asked for, it is serializable. */
public final class JdbcConnection extends Facade {
    final Session session;
    final String url;
    final Connection self = as(Connection.class);

    private boolean closed;
    private int networkTimeout;

    private JdbcConnection(Session session, String url) {
        super(new ReentrantLock());
        this.session = session;
        this.url = url;
    }

    public static Connection open(String url, Properties properties) throws SQLException {
        try {
            var parsed = new Url(url, properties);
            Settings settings = parsed.settings();
            return over(new Database(VerifiedStorage.open(parsed.client()), settings), url);
        } catch (SqlFailure e) {
            throw translate(
                    e.state() == State.UNAVAILABLE
                            ? new SqlFailure(State.CANNOT_CONNECT, String.valueOf(e.getMessage()), e)
                            : e);
        } catch (IllegalArgumentException e) {
            throw translate(new SqlFailure(State.CANNOT_CONNECT, "the URL is not valid: " + e.getMessage(), e));
        }
    }

    public static Connection over(Database database, String url) {
        return new JdbcConnection(new Session(database), url).self;
    }

    @Override
    boolean isClosed() {
        return closed;
    }

    @Override
    SqlFailure closed() {
        return State.CLOSED.failure("the connection is closed");
    }

    @Override
    @Nullable
    Object otherwise(Method method, Object[] arguments) throws SQLException {
        return switch (method.getName()) {
            case "createStatement" -> {
                requireForwardOnly(arguments, 0);
                yield new JdbcStatement(this).self();
            }
            case "prepareStatement" -> {
                requireForwardOnly(arguments, 1);
                yield new JdbcPreparedStatement(this, (String) arguments[0]).self();
            }
            case "getTransactionIsolation" -> Connection.TRANSACTION_SERIALIZABLE;
            case "getHoldability" -> ResultSet.CLOSE_CURSORS_AT_COMMIT;
            case "nativeSQL" -> arguments[0];
            case "getTypeMap" -> new HashMap<String, Class<?>>();
            case "getClientInfo" -> arguments.length == 0 ? new Properties() : null;
            case "setTransactionIsolation",
                    "getCatalog",
                    "setCatalog",
                    "getSchema",
                    "setSchema",
                    "setClientInfo",
                    "beginRequest",
                    "endRequest" -> null;
            default -> super.otherwise(method, arguments);
        };
    }

    private static void requireForwardOnly(Object[] arguments, int at) {
        if (arguments.length > at + 1
                && !List.of(arguments[at], arguments[at + 1])
                        .equals(List.of(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY))) {
            throw SqlFailure.unsupported("a result that scrolls or can be updated");
        }
    }

    public DatabaseMetaData getMetaData() {
        return new JdbcCatalog(this).as(DatabaseMetaData.class);
    }

    public boolean getAutoCommit() {
        return session.isAutoCommit();
    }

    public void setAutoCommit(boolean on) {
        session.setAutoCommit(on);
    }

    public void commit() {
        requireTransaction().commit();
    }

    public void rollback() {
        requireTransaction().rollback();
    }

    private Session requireTransaction() {
        if (!session.isInTransaction()) {
            throw State.TRANSACTION.failure(
                    "each statement has been committed already; call setAutoCommit(false) first");
        }
        return session;
    }

    public boolean isReadOnly() {
        return session.isReadOnly();
    }

    public void setReadOnly(boolean on) {
        session.setReadOnly(on);
    }

    /** The URL's timeout bounds each request; a pool sets this one, and expects to read it back. */
    public void setNetworkTimeout(Executor executor, int millis) {
        networkTimeout = millis;
    }

    public int getNetworkTimeout() {
        return networkTimeout;
    }

    public boolean isValid(int seconds) {
        try {
            if (!closed) {
                session.ping();
            }
            return !closed;
        } catch (SqlFailure e) {
            return false;
        }
    }

    public void abort(Executor executor) {
        close();
    }

    public void close() {
        if (!closed) {
            closed = true;
            session.close();
        }
    }
}
