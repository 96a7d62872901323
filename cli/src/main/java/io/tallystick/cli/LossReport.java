package io.tallystick.cli;

import io.tallystick.node.Home;
import io.tallystick.node.Rebirth;
import io.tallystick.protocol.Position;
import io.tallystick.recovery.VoidedTail;
import java.io.IOException;
import java.util.Locale;

/** Says what a recovery or a restore kept, and what it did not. */
record LossReport(Terminal terminal) {
    void printVoided(int shard, VoidedTail tail) throws IOException {
        terminal.println("shard " + shard + ": every final write is kept; "
                + tail.writes().size() + " that never became final were voided"
                + (tail.isPartlyUnreadable() ? ", with more that cannot be read" : "") + "; the evidence is in "
                + tail.evidence());
        printWrites(tail);
    }

    void print(Rebirth rebirth, Home home) throws IOException {
        for (int shard = 0; shard < rebirth.shards().size(); shard++) {
            Rebirth.Shard outcome = rebirth.shards().get(shard);
            terminal.println("shard " + shard + ": " + verdict(outcome));
            if (outcome.tail().isPresent()) {
                printWrites(outcome.tail().get());
            }
        }
        terminal.println("generation " + rebirth.cluster().topology().generation() + " has begun");
        terminal.tell(home.clientConfig() + " accepts it; for any other client, run 'tally client update FILE'");
        rebirth.replacedData()
                .ifPresent(
                        path -> terminal.tell("the old data is in " + path + "; delete it when you no longer need it"));
    }

    private static String verdict(Rebirth.Shard shard) {
        String kept = shard.kept().equals(Position.NONE) ? "begins empty" : "goes on from record " + shard.kept();
        String unlisted =
                shard.tail().filter(VoidedTail::isPartlyUnreadable).isPresent() ? ", and some cannot be listed" : "";
        if (shard.certified().isEmpty()) {
            return kept + "; there is no counter to show whether anything later was final";
        }
        Position certified = shard.certified().get();
        if (certified.equals(shard.kept())) {
            return "complete";
        }
        return certified.compareTo(shard.kept()) > 0
                ? kept + "; history was final up to record " + certified + ", so any writes between are lost" + unlisted
                : kept + "; the counter vouches only for record " + certified;
    }

    private void printWrites(VoidedTail tail) throws IOException {
        for (VoidedTail.Write write : tail.writes()) {
            terminal.println("lost\t" + write.op().name().toLowerCase(Locale.ROOT) + "\t" + Text.escape(write.key()));
        }
    }
}
