package io.tallystick.tests.support;

import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.node.runner.NodeOptions;
import io.tallystick.owner.HomeOwner;
import io.tallystick.shard.engine.ShardOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalInt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a temporary directory, a home in it that is not yet made, and the commands for that home. */
public abstract class HomeFixture {
    @TempDir
    protected Path directory;

    protected Home home;
    protected Commands tally;

    @BeforeEach
    protected final void nameHome() {
        tally = commandsIn("home");
        home = tally.home();
    }

    /** A file in the test's directory, as an argument for a command. */
    protected final String pathOf(String name) {
        return directory.resolve(name).toString();
    }

    /** The commands for another home in the test's directory. */
    protected final Commands commandsIn(String name) {
        return new Commands(new Home(directory.resolve(name)));
    }

    /** Makes an empty store with another owner, and leaves it stopped. */
    protected final Commands foreignStore(int shards) throws IOException {
        Commands other = commandsIn("other");
        Nodes.start(other.home(), shards).close();
        return other;
    }

    protected final Node serveCheckpointingAfter(long logBytes) throws IOException {
        return HomeOwner.serve(NodeOptions.local(
                home,
                OptionalInt.empty(),
                count -> ShardOptions.defaults(Duration.ofSeconds(1), count).checkpointingAfter(logBytes)));
    }

    protected static String addressOf(Node node) {
        return "127.0.0.1:" + node.address().getPort();
    }
}
