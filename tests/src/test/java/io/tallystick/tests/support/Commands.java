package io.tallystick.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.cli.Tally;
import io.tallystick.node.home.Home;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Runs {@code tally} on one home, in this JVM. */
public record Commands(Home home) {
    /** {@code err} leaves out the progress lines, which depend on how slow the machine is. */
    public record Ran(int code, byte[] bytes, String err) {
        public String out() {
            return new String(bytes, UTF_8);
        }
    }

    public Ran run(String... arguments) {
        return run(new byte[0], arguments);
    }

    public Ran run(byte[] in, String... arguments) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        String[] all = Stream.concat(Stream.of("--home", home.root().toString()), Stream.of(arguments))
                .toArray(String[]::new);
        int code = Tally.run(new ByteArrayInputStream(in), out, new PrintStream(err, true, UTF_8), all);
        return new Ran(code, out.toByteArray(), withoutProgress(err.toString(UTF_8)));
    }

    /** Returns what the command printed. */
    public String succeed(String... arguments) {
        Ran ran = run(arguments);
        assertThat(ran.code()).as(ran.err()).isZero();
        return ran.out();
    }

    public void assertExits(int code, String... arguments) {
        Ran ran = run(arguments);
        assertThat(ran.code()).as(ran.err()).isEqualTo(code);
    }

    public void assertFails(int code, String message, String... arguments) {
        Ran ran = run(arguments);
        assertThat(ran.err()).contains(message);
        assertThat(ran.err().lines()).hasSizeBetween(1, 2);
        assertThat(ran.code()).as(ran.err()).isEqualTo(code);
        assertThat(ran.out()).isEmpty();
    }

    /** Returns the file of an alarm that was saved in {@code saver}, after checking its signature. */
    public Path assertSavedAlarm(Home saver, String violation) throws IOException {
        try (Stream<Path> alarms = Files.list(saver.root().resolve("alarms"))) {
            Path alarm = alarms.findAny().orElseThrow();
            assertThat(succeed("receipt", "check", alarm.toString()))
                    .startsWith("valid alarm\n")
                    .contains("violation\t" + violation);
            return alarm;
        }
    }

    static String withoutProgress(String messages) {
        return messages.replaceAll("(?m)^.* s so far\\)\n", "");
    }
}
