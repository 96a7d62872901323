package io.tallystick.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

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
        succeed(
                directory,
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=localhost",
                "-addext",
                "subjectAltName=DNS:localhost",
                "-keyout",
                key,
                "-out",
                certificate);
    }
}
