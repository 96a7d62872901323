package io.tallystick.cli.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TickerTest {
    @Test
    void longTaskTellsHowFarItIs() throws InterruptedException {
        var err = new ByteArrayOutputStream();
        var terminal = new Terminal(
                InputStream.nullInputStream(), OutputStream.nullOutputStream(), new PrintStream(err, true, UTF_8));
        try (var ticker = new Ticker(terminal, "opening", Duration.ofMillis(1))) {
            ticker.begin("writing", 8_000_000);
            ticker.advance(2_000_000);
            while (!err.toString(UTF_8).contains("25%")) {
                Thread.sleep(1);
            }
        }
        assertThat(err.toString(UTF_8)).containsPattern("tally: writing, 25% of 8.0 MB \\([0-9]+ s so far\\)\n");
    }
}
