package io.tallystick.tests.support;

import static io.tallystick.tests.support.Programs.words;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;

/** A real redis-server on loopback. It saves only when it is told to. */
public final class RedisServer implements AutoCloseable {
    public static final String PASSWORD = "p@ss/word";

    private final Path directory;
    private final List<String> options;
    private final int port;
    private JavaProcess process;

    public RedisServer(Path parent, String... options) throws IOException, InterruptedException {
        Prerequisites.program("redis-server");
        this.directory = Files.createTempDirectory(parent, "redis");
        this.options = List.of(options);
        this.port = Ports.free();
        start();
    }

    public void start() throws IOException, InterruptedException {
        String server =
                "redis-server --bind 127.0.0.1 --port " + port + " --rdbcompression no --requirepass " + PASSWORD;
        var command = new ArrayList<>(List.of(words(server, "--dir", directory.toString(), "--save", "")));
        command.addAll(options);
        process = JavaProcess.of(directory, command).awaitOutput("Ready to accept");
    }

    public int port() {
        return port;
    }

    public String url() {
        return "redis://:p%40ss%2Fword@127.0.0.1:" + port;
    }

    public Jedis connect() {
        var redis = new Jedis("127.0.0.1", port);
        redis.auth(PASSWORD);
        return redis;
    }

    /** Sends SIGKILL. */
    @Override
    public void close() {
        process.close();
    }
}
