package io.tallystick.node.cluster;

import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.shard.Disk;
import java.io.IOException;
import java.util.Set;

/** All that the reconcilers know of the node that they run on, so that they also run in the simulator. */
public interface ManagedNode {
    int number();

    Disk disk();

    ManagedGroup group(int group);

    /** The newest layout that this node has seen. It can change at any time. */
    ClusterLayout layout();

    /** Asks these nodes for their status, and adopts any newer layout that one of them has. It blocks. */
    ClusterView poll(Set<Integer> nodes);

    void saveLayout(ClusterLayout layout) throws IOException;

    /** Proposes a layout to the counter's group, and does not wait. */
    void publish(ClusterLayout layout);

    /** Initializes this node's endorser, if the layout has made it a member of a new set. */
    void joinEndorsers(ClusterLayout layout);
}
