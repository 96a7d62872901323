package io.tallystick.cli.owner;

import io.tallystick.cli.common.ClientCommand;
import io.tallystick.cli.common.Exit;
import io.tallystick.client.Tallystick;
import io.tallystick.client.TallystickException;
import io.tallystick.owner.Owner;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;

/** A command that signs the next cluster file, keeps it in the home, and puts it in force. */
abstract class ClusterFileChange extends ClientCommand {
    /** Returns the file to put in force, having written whatever else belongs with it. That is {@code current} if nothing changes. */
    abstract ClusterFile revise(Owner owner, ClusterFile current) throws IOException;

    @Override
    protected int run(Tallystick client) throws IOException {
        Owner owner = Owner.read(home());
        try (Closeable lock = owner.lock()) {
            // Nothing is signed until every shard answers, and has the last cluster file that was signed.
            ClusterFile current = home().readClusterFile();
            Secrets.requireNotReplaced(home(), current);
            client.status();
            client.updateClusterFile(current.bytes());
            ClusterFile next = revise(owner, current);
            if (next.version() == current.version()) {
                return Exit.DONE;
            }
            owner.publish(next);
            try {
                whenFinal(client, client.updateClusterFile(next.bytes()));
            } catch (TallystickException e) {
                tell("the change is signed, but may not be in force on every shard; run 'tally client sync'");
                throw e;
            }
            tell("version " + next.version() + " of the cluster file is in force");
        }
        return Exit.DONE;
    }

    final ClientConfig ownConfig() throws IOException {
        return ClientConfig.parse(Files.readString(configPath()));
    }
}
