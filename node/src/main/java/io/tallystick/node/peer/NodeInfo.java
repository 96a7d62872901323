package io.tallystick.node.peer;

import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.crypto.PublicKey;
import java.util.List;

/**
 * A node's entry in the cluster layout. A node's number is never reused.
 *
 * @param client where clients connect
 * @param peer where other nodes and the owner connect
 * @param endorser the key of its endorser, which every node has so that it can join the counter
 * @param leaving whether the node is listed only until its shards and its part in the counter have moved
 */
public record NodeInfo(int number, Address client, Address peer, PublicKey endorser, boolean leaving) {
    static NodeInfo parse(Lines lines) {
        List<String> fields = lines.fields("node", 6);
        return new NodeInfo(
                lines.number(fields.get(0)),
                new Address(fields.get(1), lines.number(fields.get(2))),
                new Address(fields.get(1), lines.number(fields.get(3))),
                new PublicKey(lines.hex(fields.get(4), PublicKey.BYTES)),
                fields.get(5).equals("leaving"));
    }

    String line() {
        return "node " + number + " " + client.host() + " " + client.port() + " " + peer.port() + " " + endorser
                + (leaving ? " leaving\n" : " active\n");
    }

    NodeInfo toLeave() {
        return new NodeInfo(number, client, peer, endorser, true);
    }

    @Override
    public String toString() {
        return "node " + number + " (" + client + ")";
    }
}
