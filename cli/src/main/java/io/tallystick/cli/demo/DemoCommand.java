package io.tallystick.cli.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Text;
import io.tallystick.client.Change;
import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.node.runner.NodeOptions;
import io.tallystick.node.runner.RefusedHistoryException;
import io.tallystick.owner.HomeOwner;
import io.tallystick.owner.Owner;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Keep;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.engine.ShardOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import picocli.CommandLine.Command;

@Command(name = "demo", description = "Load a throwaway store, tamper with its files, and show that being caught.")
public final class DemoCommand extends Subcommand {
    private static final int FILE_HEADER_BYTES = 16;
    private static final int BLOCK_HEADER_BYTES = 8;

    @Override
    protected int run() throws IOException {
        Path directory = Files.createTempDirectory("tally-demo-");
        var cleanUp = new Thread(() -> delete(directory));
        Runtime.getRuntime().addShutdownHook(cleanUp);
        try {
            show(new Home(directory.resolve("home")), directory.resolve("yesterday"), directory.resolve("today"));
        } finally {
            Runtime.getRuntime().removeShutdownHook(cleanUp);
            delete(directory);
        }
        say("\nThe store has been deleted. Start one of your own with 'tally serve'.");
        return Exit.DONE;
    }

    private void show(Home home, Path yesterday, Path today) throws IOException {
        say("1. An honest server.");
        serve(home, bank -> say("   Opened %,d accounts, holding %,d in all.", DemoBank.ACCOUNTS, bank.open()));
        keepJournal(home);
        copy(home.data(), yesterday);
        serve(home, bank -> {
            say("   Made %,d transfers a second, each durable and verified.", bank.transferFor(Duration.ofSeconds(4)));
            say("   A scan that is proved complete finds %,d in all.", bank.total());
            say("   Wrote %d entries in a journal that the owner has made append-only.", bank.writeJournal());
        });
        copy(home.data(), today);

        say("\n2. Its operator makes Mallory rich, and mends the file's checksums.");
        String edited = edit(home.shard(0), DemoBank.POOR, DemoBank.RICH);
        say("   Changed %s to %s in %s.", DemoBank.POOR, DemoBank.RICH, edited);
        expectRefusal(home);

        say("\n3. The operator puts back the genuine files from before the transfers.");
        copy(yesterday, home.data());
        expectRefusal(home);

        say("\n4. The bank's own program tries to rewrite the entry of Mallory's fine.");
        copy(today, home.data());
        serve(home, bank -> say("   REFUSED: %s", bank.tryToRewriteFine()));
        copy(home.data(), today);

        say("\n5. The operator hides that entry instead, by moving it out of the journal.");
        say(
                "   Changed %s to %s in %s.",
                DemoBank.FINE, DemoBank.HIDDEN_FINE, edit(home.shard(0), DemoBank.FINE, DemoBank.HIDDEN_FINE));
        expectRefusal(home);

        say("\n6. With the true files, it serves again.");
        copy(today, home.data());
        serve(home, bank -> {
            say("   Mallory has %,d, and there is %,d in all.", bank.mallory(), bank.total());
            Change fine = bank.historyOfFine();
            say("   The fine's history is one write, by %s at %s.", fine.client(), Text.time(fine.time()));
        });
    }

    private static void keepJournal(Home home) throws IOException {
        Owner owner = Owner.read(home);
        ClusterFile current = home.readClusterFile();
        ClusterFile next =
                owner.revise(current, List.of(new Keep(DemoBank.JOURNAL.getBytes(UTF_8), true)), current.clients());
        owner.publish(next);
        serve(home, bank -> bank.client().updateClusterFile(next.bytes()));
    }

    private interface Business {
        void run(DemoBank bank) throws IOException;
    }

    private static void serve(Home home, Business business) throws IOException {
        var options = NodeOptions.local(
                home, OptionalInt.empty(), shards -> ShardOptions.defaults(Duration.ofSeconds(1), shards));
        try (Node node = HomeOwner.serve(options);
                Tallystick client = Tallystick.open(home.clientConfig())) {
            business.run(new DemoBank(client));
        }
    }

    private void expectRefusal(Home home) throws IOException {
        try {
            serve(home, bank -> bank.client().count(Range.all()));
        } catch (RefusedHistoryException | IntegrityViolationException e) {
            say("   CAUGHT: %s", String.valueOf(e.getMessage()));
            return;
        }
        throw new IllegalStateException("the tampering was not caught; please report this");
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void say(String format, Object... values) throws IOException {
        terminal().announce(String.format(Locale.ROOT, format, values));
    }

    private static void delete(Path directory) {
        try {
            DurableFiles.deleteTree(directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        DurableFiles.deleteTree(to);
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
    }

    /** Replaces text in a shard's checkpoint, so that only the verifier can tell. Returns the file's name. */
    private static String edit(Path shard, String text, String replacement) throws IOException {
        Path checkpoint;
        try (Stream<Path> files = Files.list(shard)) {
            checkpoint = files.filter(file -> file.getFileName().toString().startsWith("checkpoint-"))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
        }
        String content = Files.readString(checkpoint, ISO_8859_1);
        byte[] bytes = content.replace(text, replacement).getBytes(ISO_8859_1);
        ByteBuffer blocks = ByteBuffer.wrap(bytes);
        for (int at = FILE_HEADER_BYTES; at < bytes.length; at += BLOCK_HEADER_BYTES + blocks.getInt(at)) {
            var checksum = new CRC32C();
            checksum.update(bytes, at, Integer.BYTES);
            checksum.update(bytes, at + BLOCK_HEADER_BYTES, blocks.getInt(at));
            blocks.putInt(at + Integer.BYTES, (int) checksum.getValue());
        }
        return Files.write(checkpoint, bytes).getFileName().toString();
    }
}
