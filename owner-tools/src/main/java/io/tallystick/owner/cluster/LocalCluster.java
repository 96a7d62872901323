package io.tallystick.owner.cluster;

import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.NodeInfo;
import java.io.Closeable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;

/** The nodes in an owner's home, each run as a process on this machine, with this JVM's options. */
public final class LocalCluster implements Closeable {
    private static final long STOP_SECONDS = 30;

    private final Map<Home, Process> nodes = new LinkedHashMap<>();
    private boolean closed;

    public static void requireLoopback(ClusterLayout layout) {
        for (NodeInfo nodeInfo : layout.nodeInfos()) {
            if (!Host.of(nodeInfo).isLoopback()) {
                throw new SetupException(
                        nodeInfo + " is not on loopback; copy its bundle to that host, and run 'tally serve' there");
            }
        }
    }

    /** Starts the nodes that are not running. {@code arguments} begin with the main class, and lack only the home. */
    public synchronized void start(Home ownerHome, ClusterLayout layout, IntFunction<List<String>> arguments)
            throws IOException {

        for (NodeInfo nodeInfo : layout.nodeInfos()) {
            Home node = ownerHome.node(nodeInfo.number());
            if (!closed && !node.isLocked() && (node.isClusterNode() || !nodeInfo.leaving())) {
                nodes.put(node, launch(node, arguments.apply(nodeInfo.number())));
            }
        }
        if (nodes.isEmpty()) {
            throw new SetupException(
                    "the nodes in " + ownerHome.root() + " are running already; see 'tally cluster status'");
        }
    }

    private static Process launch(Home node, List<String> arguments) throws IOException {
        // Checks that this is a node's home, since 'serve' would make a new store in any other directory.
        NodeConfig.read(node);
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(arguments);
        command.addAll(List.of("--home", node.root().toString()));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(logOf(node).toFile()))
                .start();
    }

    public static Path logOf(Home node) {
        return node.root().resolve("log");
    }

    /** Tells {@code listener} of each node that ends by itself, and completes when none is left. */
    public synchronized CompletableFuture<?> watch(BiConsumer<Home, Integer> listener) {
        return CompletableFuture.allOf(nodes.entrySet().stream()
                .map(node -> node.getValue().onExit().thenAccept(ended -> {
                    if (!isClosed()) {
                        listener.accept(node.getKey(), ended.exitValue());
                    }
                }))
                .toArray(CompletableFuture<?>[]::new));
    }

    private synchronized boolean isClosed() {
        return closed;
    }

    /** Stops the nodes that {@link #start} started. */
    @Override
    public void close() {
        List<Process> started;
        synchronized (this) {
            closed = true;
            started = List.copyOf(nodes.values());
        }
        started.forEach(Process::destroy);
        for (Process node : started) {
            node.onExit()
                    .completeOnTimeout(node, STOP_SECONDS, TimeUnit.SECONDS)
                    .join()
                    .destroyForcibly();
        }
    }
}
