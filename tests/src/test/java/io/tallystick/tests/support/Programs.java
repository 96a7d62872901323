package io.tallystick.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Other people's programs, run to their end. */
public final class Programs {
    private Programs() {}

    /** Returns what it printed. */
    public static String succeed(Path directory, String... command) throws IOException, InterruptedException {
        Prerequisites.program(command[0]);
        try (var process = JavaProcess.of(directory, List.of(command))) {
            assertThat(process.awaitExit()).as(process.output()).isZero();
            return process.output();
        }
    }

    /** Makes a certificate for localhost. */
    public static void selfSign(Path directory, String certificate, String key)
            throws IOException, InterruptedException {
        String request =
                "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost";
        succeed(directory, words(request, "-keyout", key, "-out", certificate));
    }

    /** Splits a command line at its spaces, and adds arguments that may be empty or hold spaces themselves. */
    public static String[] words(String line, String... more) {
        return Stream.concat(Stream.of(line.split(" ")), Stream.of(more)).toArray(String[]::new);
    }
}
