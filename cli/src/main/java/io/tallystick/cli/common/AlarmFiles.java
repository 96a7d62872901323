package io.tallystick.cli.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.receipt.ReceiptJson;
import io.tallystick.client.receipt.Signed;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.runner.RefusedHistoryException;
import io.tallystick.node.runner.ShardAlarm;
import io.tallystick.protocol.Era;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Keeps verifiers' signed alarms in {@code alarms/}, since a verifier forgets its own when it is started again. */
public final class AlarmFiles {
    private AlarmFiles() {}

    /** Saves the alarm behind a command's failure, if any. A client's alarm goes beside its configuration. */
    public static void keep(Throwable failure, Subcommand command) {
        Terminal terminal = command.terminal();
        if (failure instanceof IntegrityViolationException violation) {
            var statement = violation.statement();
            statement.ifPresent(
                    alarm -> write(command.ownDirectory(), alarm.shard(), alarm.position(), alarm.toJson(), terminal));
        } else if (failure instanceof RefusedHistoryException refusal) {
            refusal.alarm().ifPresent(alarm -> keep(alarm, command.home(), terminal));
        } else {
            Stream.concat(Stream.ofNullable(failure.getCause()), Stream.of(failure.getSuppressed()))
                    .forEach(inner -> keep(inner, command));
        }
    }

    public static void keep(ShardAlarm raised, Home home, Terminal terminal) {
        try {
            var signed = new Signed.SignedAlarm(
                    home.readClusterFile().topology().clusterId(), raised.shard(), raised.alarm());
            write(home.root(), raised.shard(), Era.toString(signed.era()), ReceiptJson.write(signed), terminal);
        } catch (IOException | SetupException e) {
            terminal.tell("the signed alarm was not saved: " + e.getMessage());
        }
    }

    private static void write(Path directory, int shard, String incarnation, String json, Terminal terminal) {
        // Followers have no incarnation of their own, so the name needs a digest to keep their alarms apart.
        String digest = Bytes.hex(Sha256.of(json.getBytes(UTF_8))).substring(0, 8);
        Path file = directory.resolve("alarms").resolve("shard-" + shard + "-" + incarnation + "-" + digest + ".json");
        try {
            Files.createDirectories(directory.resolve("alarms"));
            DurableFiles.replace(file, json.getBytes(UTF_8), false);
            terminal.tell("the verifier's signed alarm is in " + file);
        } catch (IOException e) {
            terminal.tell("the signed alarm could not be saved as " + file + ", so here it is: "
                    + json.replaceAll("\n *", ""));
        }
    }
}
