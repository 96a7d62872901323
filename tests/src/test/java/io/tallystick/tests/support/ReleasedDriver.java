package io.tallystick.tests.support;

import io.tallystick.sql.TallyDriver;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Properties;

/** The last release's JDBC driver and SQL engine. They share no class with this build but the JDK's. */
public final class ReleasedDriver {
    private static Driver driver;

    private ReleasedDriver() {}

    public static Connection connect(Front front, String database) throws IOException, SQLException {
        return driver().connect("jdbc:tally:" + front.home.clientConfig() + "?database=" + database, new Properties());
    }

    /** A driver registers itself for good, so it is loaded only once. */
    private static synchronized Driver driver() throws IOException {
        if (driver == null) {
            var jars = new ArrayList<URL>();
            try (var files = Files.newDirectoryStream(Prerequisites.release().resolve("cli/target/lib"), "*.jar")) {
                for (Path jar : files) {
                    jars.add(jar.toUri().toURL());
                }
            }
            var loader = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
            try {
                Class<?> released = loader.loadClass(TallyDriver.class.getName());
                driver = (Driver) released.getConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new IOException("the release's driver cannot be loaded; build it again with .ci/release", e);
            }
        }
        return driver;
    }
}
