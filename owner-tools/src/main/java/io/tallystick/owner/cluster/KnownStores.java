package io.tallystick.owner.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.node.home.Home;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreChoice.Kind;
import io.tallystick.node.pages.StoreFile;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * What the owner knows of the nodes' page stores, so that a new bundle gets the store of the node that it succeeds or
 * joins. A restore finds every node stopped, so their answers are kept in a file from the last time that they ran.
 */
public final class KnownStores {
    private static final String FORMAT = "tallystick-stores";

    /** Keyed by the address at which clients reach the node, since a restore numbers the nodes anew. */
    private final Map<String, Kind> kinds = new TreeMap<>();

    /** Only a bundle that is still in the owner's home shows where its Redis is. */
    private final Map<String, StoreChoice> inBundles = new TreeMap<>();

    private KnownStores() {}

    /** Reads the owner's file, and any bundles that are in the owner's home. */
    public static KnownStores recall(Home ownerHome) throws IOException {
        var known = new KnownStores();
        for (Home bundle : ownerHome.nodes()) {
            Optional<StoreFile> file = StoreFile.read(bundle);
            if (file.isPresent() && bundle.isClusterNode()) {
                String address = NodeConfig.read(bundle).nodeInfo().client().toString();
                known.inBundles.put(address, file.get().store());
            }
        }
        known.kinds.putAll(read(ownerHome));
        known.inBundles.forEach((address, store) -> known.kinds.put(address, store.kind()));
        return known;
    }

    /** Asks the nodes that are running, and brings the owner's file up to date. */
    public static void survey(Admin admin, ClusterView view) throws IOException {
        Map<String, Kind> before = read(admin.home);
        var answers = new TreeMap<String, CompletableFuture<Optional<Kind>>>();
        for (NodeInfo nodeInfo : view.layout().nodeInfos()) {
            String address = nodeInfo.client().toString();
            Optional<Kind> last = Optional.ofNullable(before.get(address));
            if (view.nodes().containsKey(nodeInfo.number())) {
                var answer = admin.peers.storeKind(nodeInfo.number());
                answers.put(address, answer.handle((label, failure) -> failure == null ? Kind.labelled(label) : last));
            } else {
                answers.put(address, CompletableFuture.completedFuture(last));
            }
        }
        var now = new TreeMap<String, Kind>();
        answers.forEach((address, answer) -> answer.join().ifPresent(kind -> now.put(address, kind)));
        if (!now.equals(before)) {
            var text = new StringBuilder(FORMAT + " 1\n");
            now.forEach((address, kind) -> text.append("node " + address + " " + kind.label() + "\n"));
            DurableFiles.replace(admin.home.ownerStoresFile(), text.toString().getBytes(UTF_8), false);
        }
    }

    private static Map<String, Kind> read(Home ownerHome) throws IOException {
        return Files.exists(ownerHome.ownerStoresFile())
                ? Home.parse(ownerHome.ownerStoresFile(), KnownStores::parse)
                : Map.of();
    }

    private static Map<String, Kind> parse(String text) {
        var lines = new Lines(text);
        lines.header(FORMAT, 1);
        var kinds = new TreeMap<String, Kind>();
        while (lines.at("node")) {
            List<String> fields = lines.fields("node", 2);
            Kind kind = Kind.labelled(fields.get(1)).orElseThrow(() -> lines.error("expected a page store"));
            kinds.put(fields.get(0), kind);
        }
        lines.expectEnd();
        return kinds;
    }

    /** The page store last at this node's address, or else the commonest. Empty for a Redis of unknown address. */
    public Optional<StoreChoice> successorOf(NodeInfo nodeInfo) {
        String address = nodeInfo.client().toString();
        Optional<Kind> kind = Optional.ofNullable(kinds.get(address)).or(this::commonest);
        return Optional.ofNullable(inBundles.get(address)).or(() -> kind.flatMap(this::storeOf));
    }

    /** A tie goes to a store that is not limited by memory. */
    private Optional<Kind> commonest() {
        return kinds.values().stream()
                .max(Comparator.comparingInt((Kind kind) -> Collections.frequency(kinds.values(), kind))
                        .thenComparing(Comparator.naturalOrder()));
    }

    private Optional<StoreChoice> storeOf(Kind kind) {
        return switch (kind) {
            case CHRONICLE -> Optional.of(StoreChoice.CHRONICLE);
            case ROCKSDB -> Optional.of(StoreChoice.ROCKSDB);
            case REDIS ->
                inBundles.values().stream()
                        .filter(store -> store.kind() == kind)
                        .findFirst();
        };
    }

    /** Whether every known page store keeps its pages in memory. It is also true if none is known. */
    public boolean areAllResident() {
        return kinds.values().stream().allMatch(Kind.CHRONICLE::equals);
    }
}
