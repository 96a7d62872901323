package io.tallystick.tests.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tallystick.bench.sql.Sql;
import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.redis.Gateway;
import io.tallystick.redis.GatewayOptions;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A node in this JVM, with gateways and SQL connections in front of it. */
public final class Front implements AutoCloseable {
    /** What is tested with each kind of client. */
    public enum Secrecy {
        PLAIN,
        ENCRYPTED
    }

    public final Home home;
    public final Commands tally;
    private final List<Closeable> opened = new ArrayList<>();
    private Node node;

    public Front(Path directory, int shards, Secrecy secrecy) throws IOException {
        home = new Home(directory.resolve("home"));
        tally = new Commands(home);
        node = Nodes.start(home, shards, Duration.ofMillis(200));
        if (secrecy == Secrecy.ENCRYPTED) {
            tally.succeed("data-key", "create", directory.resolve("data.key").toString());
        }
    }

    public static Gateway start(Path config, Mode mode, Optional<String> password, Clock clock) throws IOException {
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        return Gateway.start(
                new GatewayOptions(() -> Tallystick.builder(config), mode, address, password, Optional.empty(), clock));
    }

    /** Returns the gateway's port. */
    public int gateway(Mode mode, Optional<String> password, Clock clock) throws IOException {
        return own(start(home.clientConfig(), mode, password, clock)).address().getPort();
    }

    public int gateway(Mode mode) throws IOException {
        return gateway(mode, Optional.empty(), Clock.systemUTC());
    }

    public <T extends Closeable> T own(T thing) {
        opened.add(0, thing);
        return thing;
    }

    public Resp connect(int port) throws IOException {
        return own(new Resp(port));
    }

    public void restartNode() throws IOException {
        int shards = home.readClusterFile().topology().shards().size();
        node.close();
        node = Nodes.start(home, shards);
    }

    /** All that the host has stored, with a character for each byte. */
    public String hostsFiles() throws IOException {
        var all = new StringBuilder();
        for (Path file : Directories.contents(home.data()).keySet()) {
            all.append(Files.readString(file, ISO_8859_1));
        }
        return all.toString();
    }

    @Override
    public void close() throws IOException {
        for (Closeable thing : opened) {
            thing.close();
        }
        node.close();
    }

    public Sql sql(String options) throws SQLException {
        Connection connection = DriverManager.getConnection("jdbc:tally:" + home.clientConfig() + options);
        own(() -> {
            try {
                connection.close();
            } catch (SQLException e) {
                throw new IOException(e);
            }
        });
        return new Sql(connection);
    }

    public Sql sql() throws SQLException {
        return sql("");
    }
}
