package io.tallystick.sql;

import static java.util.Objects.requireNonNullElse;

import io.tallystick.sql.jdbc.JdbcConnection;
import io.tallystick.sql.jdbc.Url;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * The JDBC driver, which {@link DriverManager} finds by itself. Its URLs are {@code
 * jdbc:tally:[CLIENT_CONF][?database=NAME&memory=256m&timeout=30&scans=live&address=HOST:PORT]}.
 */
public final class TallyDriver implements Driver {
    static {
        try {
            DriverManager.registerDriver(new TallyDriver());
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public TallyDriver() {}

    @Override
    public @Nullable Connection connect(String url, @Nullable Properties properties) throws SQLException {
        return acceptsURL(url) ? JdbcConnection.open(url, requireNonNullElse(properties, new Properties())) : null;
    }

    @Override
    public boolean acceptsURL(String url) {
        return url.startsWith(Url.PREFIX);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, @Nullable Properties properties) {
        return Url.OPTIONS.stream()
                .map(name -> new DriverPropertyInfo(name, properties == null ? null : properties.getProperty(name)))
                .toArray(DriverPropertyInfo[]::new);
    }

    @Override
    public int getMajorVersion() {
        return 0;
    }

    @Override
    public int getMinorVersion() {
        return 1;
    }

    @Override
    public boolean jdbcCompliant() {
        return false;
    }

    @Override
    public java.util.logging.Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException("the driver does not use java.util.logging");
    }
}
