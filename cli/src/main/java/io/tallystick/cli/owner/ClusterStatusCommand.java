package io.tallystick.cli.owner;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.node.peer.NodeStatus;
import io.tallystick.node.peer.PeerProtocol;
import io.tallystick.owner.cluster.Admin;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.recovery.replica.Replica;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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
        ClusterView view;
        try (var admin = new Admin(home())) {
            view = admin.await(now -> now.troubles().isEmpty(), timeout);
        }
        if (json) {
            printJson(view);
        } else {
            printTable(view);
        }
        return view.troubles().isEmpty() ? Exit.DONE : Exit.UNAVAILABLE;
    }

    private void printTable(ClusterView view) throws IOException {
        ClusterLayout layout = view.layout();
        int width = layout.nodeInfos().stream()
                .mapToInt(nodeInfo -> nodeInfo.client().toString().length())
                .max()
                .orElseThrow();
        String row = "%-5s %-" + Math.max(width, "address".length()) + "s  %-8s %-8s %-7s %s";
        terminal().printRow(row, "node", "address", "state", "counter", "alarms", "shards (* leads)");
        for (NodeInfo nodeInfo : layout.nodeInfos()) {
            NodeStatus status = view.nodes().get(nodeInfo.number());
            String shards = status == null ? "" : shards(status);
            String counter = layout.counter().contains(nodeInfo.number()) ? "yes" : "no";
            String alarms = status == null ? "" : String.valueOf(status.alarms());
            String state = state(view, nodeInfo);
            terminal().printRow(row, nodeInfo.number(), nodeInfo.client(), state, counter, alarms, shards);
        }
        terminal().out().flush();
        view.alarm().ifPresent(this::tell);
        view.troubles().forEach(this::tell);
    }

    private static String shards(NodeStatus status) {
        return status.groups().entrySet().stream()
                .filter(group -> group.getKey() != Member.COUNTER)
                .map(group -> group.getKey() + suffix(group.getValue().role()))
                .collect(joining(" "));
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

    private static String state(ClusterView view, NodeInfo nodeInfo) {
        if (nodeInfo.leaving()) {
            return "leaving";
        }
        Integer protocol = view.otherProtocols().get(nodeInfo.number());
        if (protocol != null) {
            return protocol < PeerProtocol.VERSION ? "older" : "newer";
        }
        return view.nodes().containsKey(nodeInfo.number()) ? "up" : "down";
    }

    private void printJson(ClusterView view) throws IOException {
        try (JsonGenerator out = terminal().json()) {
            out.writeStartObject();
            out.writeNumberField("layout_version", view.layout().version());
            out.writeBooleanField("serving", view.isServing());
            out.writeArrayFieldStart("nodes");
            for (NodeInfo nodeInfo : view.layout().nodeInfos()) {
                printJson(view, nodeInfo, out);
            }
            out.writeEndArray();
            out.writeArrayFieldStart("troubles");
            for (String trouble : view.troubles()) {
                out.writeString(trouble);
            }
            out.writeEndArray();
            out.writeEndObject();
            out.writeRaw('\n');
        }
    }

    private static void printJson(ClusterView view, NodeInfo nodeInfo, JsonGenerator out) throws IOException {
        out.writeStartObject();
        out.writeNumberField("node", nodeInfo.number());
        out.writeStringField("address", nodeInfo.client().toString());
        out.writeStringField("state", state(view, nodeInfo));
        out.writeBooleanField("counter", view.layout().counter().contains(nodeInfo.number()));
        NodeStatus status = view.nodes().get(nodeInfo.number());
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
            NodeInfo nodeInfo = NodeConfig.read(home()).nodeInfo();
            try (var admin = new Admin(home())) {
                List<String> troubles = admin.viewAround(nodeInfo.number()).troublesOf(nodeInfo);
                troubles.forEach(this::tell);
                return troubles.isEmpty() ? Exit.DONE : Exit.UNAVAILABLE;
            }
        }
    }
}
