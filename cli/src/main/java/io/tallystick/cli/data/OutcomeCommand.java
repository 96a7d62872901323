package io.tallystick.cli.data;

import io.tallystick.cli.common.ClientCommand;
import io.tallystick.cli.common.Exit;
import io.tallystick.client.Fate;
import io.tallystick.client.Tallystick;
import io.tallystick.client.TransactionId;
import java.io.IOException;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "outcome",
        description = {
            "Print what became of a commit whose outcome was unknown, and abort it if it is undecided.",
            "Exits with 0 for committed, 1 for aborted and 4 for forgotten or no answer."
        })
public final class OutcomeCommand extends ClientCommand {
    @Parameters(paramLabel = "ID", description = "The id that the commit's error gave.")
    String id = "";

    @Override
    protected int run(Tallystick client) throws IOException {
        Fate fate = client.outcomeOf(TransactionId.parse(id));
        println(fate.name().toLowerCase(Locale.ROOT));
        if (fate == Fate.FORGOTTEN) {
            tell(
                    "it began over ten minutes ago, and is wholly applied or not at all; read one of its keys to find out which");
            return Exit.UNAVAILABLE;
        }
        return fate == Fate.COMMITTED ? Exit.DONE : Exit.NEGATIVE;
    }
}
