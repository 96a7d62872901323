package io.tallystick.sql.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.SqlState;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLNonTransientException;
import java.sql.SQLSyntaxErrorException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientConnectionException;
import java.sql.Wrapper;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Implements one of JDBC's interfaces, which have some 600 methods, by a dynamic proxy. A call goes to the subclass's
 * public method with the same name and parameters, which may throw {@link SqlFailure}, or else to {@link #otherwise}.
 */
abstract class JdbcProxy implements InvocationHandler {
    private static final Set<String> ALSO_WHEN_CLOSED = Set.of("close", "abort", "isClosed", "isValid");

    /** These are meant to be called while another thread is in a statement. */
    private static final Set<String> WITHOUT_LOCK = Set.of("cancel", "abort", "isClosed", "isValid");

    private static final Object[] NO_ARGUMENTS = {};
    private static final ClassValue<Map<Method, Optional<Method>>> OWN_METHODS = new ClassValue<>() {
        @Override
        protected Map<Method, Optional<Method>> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    /** The lock that all of a connection's objects share. */
    final ReentrantLock lock;

    JdbcProxy(ReentrantLock lock) {
        this.lock = lock;
    }

    abstract boolean isClosed();

    /** The failure of a call that is made after the object was closed. */
    SqlFailure closed() {
        return SqlState.CURSOR.failure("the statement or result is closed");
    }

    final <T> T as(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(JdbcProxy.class.getClassLoader(), new Class<?>[] {type}, this));
    }

    @Nullable
    Object otherwise(Method method, Object[] arguments) throws SQLException {
        return switch (method.getName()) {
            case "getWarnings", "clearWarnings" -> null;
            default ->
                throw SqlFailure.unsupported(method.getDeclaringClass().getSimpleName() + "." + method.getName());
        };
    }

    @Override
    public final @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws SQLException {
        Object[] arguments = requireNonNullElse(given, NO_ARGUMENTS);
        if (method.getDeclaringClass() == Object.class || method.getDeclaringClass() == Wrapper.class) {
            return aboutProxy(proxy, method.getName(), arguments);
        }
        boolean locks = !WITHOUT_LOCK.contains(method.getName());
        if (locks) {
            lock.lock();
        }
        try {
            if (isClosed() && !ALSO_WHEN_CLOSED.contains(method.getName())) {
                throw closed();
            }
            return method.getName().equals("isClosed") ? isClosed() : call(method, arguments);
        } catch (SqlFailure e) {
            throw translate(e);
        } finally {
            if (locks) {
                lock.unlock();
            }
        }
    }

    final @Nullable Object call(Method method, Object[] arguments) throws SQLException {
        Optional<Method> own = OWN_METHODS.get(getClass()).computeIfAbsent(method, this::find);
        try {
            return own.isPresent() ? own.get().invoke(this, arguments) : otherwise(method, arguments);
        } catch (InvocationTargetException e) {
            Throwables.throwIfInstanceOf(requireNonNull(e.getCause()), SQLException.class);
            Throwables.throwIfUnchecked(e.getCause());
            throw new IllegalStateException(e);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private Optional<Method> find(Method wanted) {
        try {
            Method own = getClass().getMethod(wanted.getName(), wanted.getParameterTypes());
            own.setAccessible(true);
            return Optional.of(own);
        } catch (NoSuchMethodException e) {
            return Optional.empty();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private Object aboutProxy(Object proxy, String method, Object[] arguments) throws SQLException {
        return switch (method) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            case "isWrapperFor" -> ((Class<?>) arguments[0]).isInstance(proxy);
            case "unwrap" ->
                Optional.of(proxy)
                        .filter(((Class<?>) arguments[0])::isInstance)
                        .orElseThrow(() -> new SQLException("it wraps no " + arguments[0]));
            default -> toString();
        };
    }

    static SQLException translate(SqlFailure failure) {
        String message = failure.getMessage();
        String code = failure.state().code;
        if (failure.state() == SqlState.CANCELLED) {
            return new SQLTimeoutException(message, code, failure);
        }
        return switch (code.substring(0, 2)) {
            case "08" ->
                failure.state() == SqlState.UNAVAILABLE
                        ? new SQLTransientConnectionException(message, code, failure)
                        : new SQLNonTransientConnectionException(message, code, failure);
            case "0A" -> new SQLFeatureNotSupportedException(message, code, failure);
            case "22" -> new SQLDataException(message, code, failure);
            case "23" -> new SQLIntegrityConstraintViolationException(message, code, failure);
            case "28" -> new SQLInvalidAuthorizationSpecException(message, code, failure);
            case "40" -> new SQLTransactionRollbackException(message, code, failure);
            case "42" -> new SQLSyntaxErrorException(message, code, failure);
            default -> new SQLNonTransientException(message, code, failure);
        };
    }
}
