package io.tallystick.node.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.node.home.Home;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;

/** A node's {@code node.conf}: which node it is, and the layout at the time that it was made. */
public record NodeConfig(int number, ClusterLayout layout) {
    private static final String FORMAT = "tallystick-node";

    /** Format 1 has the same lines. It marks a home whose Raft groups are those of the first {@link PeerProtocol}. */
    private static final int FORMAT_VERSION = 2;

    public static NodeConfig read(Home home) throws IOException {
        return Home.parse(home.nodeConfig(), text -> {
            var lines = new Lines(text);
            lines.header(FORMAT, FORMAT_VERSION);
            var config = new NodeConfig(lines.number(lines.take("number")), ClusterLayout.parse(lines));
            if (config.layout.nodeInfo(config.number).isEmpty()) {
                throw new MalformedException("its layout does not list node " + config.number);
            }
            return config;
        });
    }

    public static boolean isOfEarlierRelease(Home home) throws IOException {
        return Home.parse(home.nodeConfig(), text -> {
            var lines = new Lines(text);
            return lines.number(lines.take(FORMAT)) < FORMAT_VERSION;
        });
    }

    public void write(Home home) throws IOException {
        String text = FORMAT + " " + FORMAT_VERSION + "\nnumber " + number + "\n\n" + layout.text();
        DurableFiles.replace(home.nodeConfig(), text.getBytes(UTF_8), false);
    }

    public NodeInfo nodeInfo() {
        return layout.nodeInfo(number).orElseThrow();
    }
}
