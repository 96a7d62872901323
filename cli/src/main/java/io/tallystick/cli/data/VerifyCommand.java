package io.tallystick.cli.data;

import io.tallystick.cli.common.ClientCommand;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Ticker;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "verify", description = "Certify every shard's history up to now.")
public final class VerifyCommand extends ClientCommand {
    @Option(names = "--full", description = "Also check every key and value, including those that nobody reads.")
    boolean full;

    @Override
    protected int run(Tallystick client) throws IOException {
        // A count has the verifier check each cell that it passes, and the key chain lets it skip none.
        String checked;
        try (var ticker = new Ticker(terminal(), "checking every key")) {
            checked = full ? "; checked all " + whenFinal(client, client.count(Range.all())) + " key(s)" : "";
        }
        println("verified " + whenFinal(client, client.status()).size() + " shard(s)" + checked);
        return Exit.DONE;
    }
}
