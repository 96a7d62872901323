package io.tallystick.cli.owner;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.peer.Census;
import io.tallystick.node.peer.Layout;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.NodeStatus;
import io.tallystick.node.peer.PeerProtocol;
import io.tallystick.node.peer.Site;
import io.tallystick.owner.cluster.Admin;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.recovery.replica.Replica;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = {
            "Print what the nodes say of themselves. Unlike 'tally status', it is not verified.",
            "Exits with 4 unless everything is where the layout puts it, and in step."
        })
final class ClusterStatusCommand extends Subcommand {
    @Option(names = "--wait", paramLabel = "TIME", description = "Wait up to this long for that to be so.")
    Duration timeout = Duration.ZERO;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Override
    protected int run() throws IOException {
        Census census;
        try (var admin = new Admin(home())) {
            census = admin.await(now -> now.troubles().isEmpty(), timeout);
        }
        if (json) {
            printJson(census);
        } else {
            printTable(census);
        }
        return census.troubles().isEmpty() ? Exit.DONE : Exit.UNAVAILABLE;
    }

    private void printTable(Census census) throws IOException {
        Layout layout = census.layout();
        int width = layout.sites().stream()
                .mapToInt(site -> site.client().toString().length())
                .max()
                .orElseThrow();
        String row = "%-5s %-" + Math.max(width, "address".length()) + "s  %-8s %-8s %-7s %s";
        terminal()
                .println(String.format(
                        Locale.ROOT, row, "node", "address", "state", "counter", "alarms", "shards (* leads)"));
        for (Site site : layout.sites()) {
            NodeStatus status = census.nodes().get(site.number());
            String shards = status == null
                    ? ""
                    : status.groups().entrySet().stream()
                            .filter(group -> group.getKey() != Member.COUNTER)
                            .map(group ->
                                    group.getKey() + suffix(group.getValue().role()))
                            .collect(Collectors.joining(" "));
            terminal()
                    .println(String.format(
                                    Locale.ROOT,
                                    row,
                                    site.number(),
                                    site.client(),
                                    state(census, site),
                                    layout.counter().contains(site.number()) ? "yes" : "no",
                                    status == null ? "" : status.alarms(),
                                    shards)
                            .stripTrailing());
        }
        terminal().out().flush();
        census.alarm().ifPresent(terminal()::tell);
        census.troubles().forEach(terminal()::tell);
    }

    private static String suffix(Replica.Role role) {
        return switch (role) {
            case LEADING -> "*";
            case FOLLOWING -> "";
            default -> "(" + label(role) + ")";
        };
    }

    private static String label(Replica.Role role) {
        return role.name().toLowerCase(Locale.ROOT);
    }

    private static String state(Census census, Site site) {
        if (site.leaving()) {
            return "leaving";
        }
        Integer protocol = census.otherProtocols().get(site.number());
        if (protocol != null) {
            return protocol < PeerProtocol.VERSION ? "older" : "newer";
        }
        return census.nodes().containsKey(site.number()) ? "up" : "down";
    }

    private void printJson(Census census) throws IOException {
        try (JsonGenerator out = terminal().json()) {
            out.writeStartObject();
            out.writeNumberField("layout_version", census.layout().version());
            out.writeBooleanField("serving", census.isServing());
            out.writeArrayFieldStart("nodes");
            for (Site site : census.layout().sites()) {
                printJson(census, site, out);
            }
            out.writeEndArray();
            out.writeArrayFieldStart("troubles");
            for (String trouble : census.troubles()) {
                out.writeString(trouble);
            }
            out.writeEndArray();
            out.writeEndObject();
            out.writeRaw('\n');
        }
    }

    private static void printJson(Census census, Site site, JsonGenerator out) throws IOException {
        out.writeStartObject();
        out.writeNumberField("node", site.number());
        out.writeStringField("address", site.client().toString());
        out.writeStringField("state", state(census, site));
        out.writeBooleanField("counter", census.layout().counter().contains(site.number()));
        NodeStatus status = census.nodes().get(site.number());
        if (status != null) {
            out.writeNumberField("alarms", status.alarms());
            out.writeArrayFieldStart("shards");
            for (Map.Entry<Integer, NodeStatus.Part> group : status.groups().entrySet()) {
                if (group.getKey() != Member.COUNTER) {
                    out.writeStartObject();
                    out.writeNumberField("shard", group.getKey());
                    out.writeStringField("role", label(group.getValue().role()));
                    out.writeEndObject();
                }
            }
            out.writeEndArray();
        }
        out.writeEndObject();
    }

    @Command(
            name = "health",
            description =
                    "On a node's home: exit with 0 if that node is in step with all its groups, and otherwise with 4.")
    static final class Health extends Subcommand {
        @Override
        protected int run() throws IOException {
            if (!home().isClusterNode()) {
                throw new SetupException(home().root()
                        + " is not the home of a cluster's node; check --home, or use 'tally cluster status'");
            }
            Site site = NodeConfig.read(home()).site();
            try (var admin = new Admin(home())) {
                List<String> troubles = admin.censusAround(site.number()).troublesOf(site);
                troubles.forEach(terminal()::tell);
                return troubles.isEmpty() ? Exit.DONE : Exit.UNAVAILABLE;
            }
        }
    }
}
