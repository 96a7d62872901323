package io.tallystick.tests.support;

import static io.tallystick.tests.support.Programs.words;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A real PostgreSQL on loopback, which orders text by code point. Its files go when it is closed. */
public final class PostgresServer implements AutoCloseable {
    /** PostgreSQL refuses to run as root. */
    private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

    private static final String USER = "tests";

    private final Path programs = Prerequisites.postgres();
    private final String password = UUID.randomUUID().toString();
    private final int port = Ports.free();
    private final Path logs;

    /** The server's files are outside the test's own directory, which only its owner may enter. */
    private final Path home = Files.createTempDirectory("postgres");

    private final String data = "--pgdata=" + home.resolve("data");

    public PostgresServer(Path logs) throws IOException, InterruptedException {
        this.logs = logs;
        Path passwordFile = Files.writeString(home.resolve("password"), password);
        if (IS_ROOT) {
            var nobody = home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody");
            Files.setOwner(home, nobody);
            Files.setOwner(passwordFile, nobody);
        }
        String settings = "--auth=password --encoding=UTF8 --locale=C --lc-ctype=C.UTF-8 --no-sync";
        run("initdb", words(settings, "--username=" + USER, "--pwfile=" + passwordFile));
        String options = "-h 127.0.0.1 -p " + port + " -k '' -F -c jit=off -c log_min_messages=fatal";
        run("pg_ctl", "--log=" + home.resolve("log"), "--options=" + options, "start");
    }

    private void run(String program, String... arguments) throws IOException, InterruptedException {
        var command = new ArrayList<String>(IS_ROOT ? List.of("runuser", "--user=nobody", "--") : List.of());
        command.addAll(List.of(programs.resolve(program).toString(), data));
        command.addAll(List.of(arguments));
        Path output = Files.createTempFile(logs, program, ".log");
        Process process = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        assertThat(process.waitFor()).as(Files.readString(output)).isZero();
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/postgres?prepareThreshold=0", USER, password);
    }

    @Override
    public void close() throws IOException, InterruptedException {
        run("pg_ctl", "--mode=immediate", "stop");
        Directories.delete(home);
    }
}
