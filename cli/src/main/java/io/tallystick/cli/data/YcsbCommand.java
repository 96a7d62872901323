package io.tallystick.cli.data;

import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.ClientCommand;
import io.tallystick.cli.common.Exit;
import io.tallystick.client.Tallystick;
import io.tallystick.ycsb.TallystickBinding;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "ycsb",
        description = {
            "Run stock YCSB's client against the store.",
            "The run is deferred, and verified at its end; -p tallystick.mode=online waits for each result."
        },
        footer = "%nExample: tally ycsb load -P client/ycsb/workloads/workloada -threads 32")
public final class YcsbCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "load|run", description = "Insert the records, or run the operations.")
    String phase = "";

    @Parameters(
            index = "1..*",
            paramLabel = "ARGS",
            description = "YCSB's own arguments, such as -P FILE, -p NAME=VALUE and -threads N.")
    List<String> arguments = new ArrayList<>();

    @Override
    protected int run() throws IOException {
        if (!phase.equals("load") && !phase.equals("run")) {
            throw new IllegalArgumentException("say 'ycsb load' or 'ycsb run', not '" + phase + "'");
        }
        checkArguments();
        super.run();
        var all = new ArrayList<String>();
        Collections.addAll(all, phase.equals("load") ? "-load" : "-t", "-db", TallystickBinding.class.getName());
        Collections.addAll(all, "-p", "tallystick.config=" + configPath());
        Collections.addAll(all, "-p", "tallystick.timeoutms=" + flags.timeout.toMillis());
        if (flags.address != null) {
            InetSocketAddress target = Arguments.address(flags.address);
            Collections.addAll(all, "-p", "tallystick.host=" + target.getHostString());
            Collections.addAll(all, "-p", "tallystick.port=" + target.getPort());
        }
        all.addAll(arguments);
        // YCSB ends the process itself.
        site.ycsb.Client.main(all.toArray(String[]::new));
        return Exit.DONE;
    }

    /** Checks that the server is reachable, since YCSB would report its absence as one error for each operation. */
    @Override
    protected int run(Tallystick client) {
        whenFinal(client, client.status());
        return Exit.DONE;
    }

    /** YCSB exits with 0 after bad arguments, so the usual mistakes are caught here. */
    private void checkArguments() throws IOException {
        var properties = new Properties();
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String option = rest.next();
            if (Set.of("-s", "-t", "-load").contains(option)) {
                continue;
            }
            String value = rest.hasNext() ? rest.next() : "";
            String pattern = switch (option) {
                case "-threads", "-target" -> "[0-9]{1,9}";
                case "-p" -> "[^=]+=.*";
                case "-P", "-l", "-db" -> ".+";
                default ->
                    throw new IllegalArgumentException("YCSB has no option '" + option + "'; see 'tally ycsb --help'");
            };
            if (!value.matches(pattern)) {
                throw new IllegalArgumentException(
                        "'" + value + "' is not a value for " + option + "; see 'tally ycsb --help'");
            }
            if (option.equals("-P")) {
                try (InputStream in = Files.newInputStream(Path.of(value))) {
                    properties.load(in);
                }
            } else if (option.equals("-p")) {
                properties.setProperty(value.substring(0, value.indexOf('=')), "");
            }
        }
        if (!properties.containsKey("workload")) {
            throw new IllegalArgumentException("name a workload, as in -P client/ycsb/workloads/workloada");
        }
    }
}
