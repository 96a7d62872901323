package io.tallystick.tests.split;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.ReleasedClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A store that the first release made, and a program on that release's jars. */
@Tag("long")
@Tag("parallel")
class ReleasedStoreSplitTest extends SplitFixture {
    @Test
    void theStoreSplitsAndTheProgramIsRefusedAsTheCommandSaid() throws Exception {
        ReleasedClient.compile("Shop", directory);
        Path release = Prerequisites.release();
        String classPath = release.resolve("cli/target/tally.jar") + ":" + release.resolve("cli/target/lib") + "/*";
        String[] serve = {
            "@" + release.resolve("bin/server.options"),
            "-XX:TieredStopAtLevel=1",
            "io.tallystick.cli.Tally",
            "--home=" + home.root(),
            "serve",
            "--port=0"
        };
        try (JavaProcess server = new JavaProcess(directory, List.of(), classPath, serve).awaitOutput("ready on");
                JavaProcess shop = trade()) {
            assertThat(shop.awaitExit()).as(shop.output()).isZero();
            assertThat(server.terminate()).isZero();
        }

        serve();
        String entries = tally.succeed("scan");
        assertThat(entries.lines()).hasSizeGreaterThan(100);
        Path oldConfig = Files.copy(home.clientConfig(), directory.resolve("old.conf"));
        Commands.Ran split = tally.run("shard", "grow", "--to", "3");
        assertThat(split.code()).as(split.err()).isZero();
        assertThat(split.err().lines().findFirst().orElseThrow())
                .contains("the first release's jars", "cannot follow a split");

        Files.copy(oldConfig, home.clientConfig(), StandardCopyOption.REPLACE_EXISTING);
        try (JavaProcess shop = trade()) {
            assertThat(shop.awaitExit()).as(shop.output()).isOne();
            assertThat(shop.output()).contains("WRONG_SHARD").doesNotContain("entry: ");
        }
        assertThat(tally.succeed("scan")).isEqualTo(entries);
        tally.succeed("verify", "--full");
    }

    private JavaProcess trade() throws IOException {
        String classPath = directory + ":" + ReleasedClient.classPath();
        return new JavaProcess(
                directory, List.of(), classPath, "Shop", home.clientConfig().toString(), pathOf("state"), "trade", "a");
    }
}
