package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.secrecy.DataKeys;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Frame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A scan's guesses can reach entries that lie past its limit. Those must not decide how the scan ends. */
class ScanAheadTest extends Stage {
    private static final int LIMIT = 250;

    /** The keys after the first hundred are this much closer together. */
    @ParameterizedTest
    @ValueSource(ints = {1, 10})
    void unreadableValuesPastTheLimit(int denser, @TempDir Path directory) throws IOException {
        Tallystick reader = client;
        var readable = new Transaction();
        for (int i = 0; i < LIMIT + 50; i++) {
            readable.put(key(i, denser), new byte[Limits.SCAN_BYTES / 80]);
        }
        honestly(reader.commitAsync(readable));
        Line readersLine = line();

        String keys = DataKeys.generate(false, cluster.random).revealText();
        Tallystick writer = connectWithDataKey(Files.writeString(directory.resolve("data.key"), keys));
        var encrypted = new Transaction();
        for (int i = LIMIT + 50; i < 1500; i++) {
            encrypted.put(key(i, denser), new byte[1]);
        }
        honestly(writer.commitAsync(encrypted));
        turnTo(readersLine);

        assertThat(finish(reader.scanAsync(Range.all(), LIMIT)).entries()).hasSize(LIMIT);
    }

    private static byte[] key(int number, int denser) {
        return new Buffer()
                .u8('k')
                .i32(number < 100 ? 10 * number : 1000 + (number - 100) * 10 / denser)
                .toArray();
    }

    private Scan finish(CompletableFuture<Result<Scan>> call) {
        while (!call.isDone()) {
            byte[] frame = takeFrame();
            assertThat(admit(frame)).isTrue();
            if (!Frame.requests(frame).hasMore()) {
                host.serve(line().channel, Frame.requests(frame));
                deliver(host.reply());
            }
            for (Reader in = Frame.requests(frame); in.hasMore(); deliver(host.reply())) {
                host.serve(line().channel, in);
                host.begin(line().client());
                host.finishRequest();
            }
            certify();
        }
        return scheduler.await(call).value();
    }
}
