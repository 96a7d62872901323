package io.tallystick.cli.server;

import io.tallystick.cli.common.Arguments;
import io.tallystick.node.pages.MemoryPlan;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose a page store, and a node's memory. */
public final class StoreFlags {
    @Option(
            names = "--store",
            paramLabel = "STORE",
            description = {
                "Where pages are kept: chronicle (in memory), rocksdb, or redis://HOST:PORT.",
                "Default: what the home has, or else chronicle."
            })
    @Nullable
    public String store;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            description = "The most memory for a node, such as 2g. Default: half of the machine's.")
    @Nullable
    String memory;

    @Option(names = "--direct-io", description = "Keep RocksDB's files out of the operating system's cache.")
    boolean directIo;

    /** Returns the options for one of this many nodes that share the machine. */
    public StoreOptions options(int nodes) {
        long bytes = memory == null
                ? Math.max(StoreOptions.MIN_MEMORY_BYTES, StoreOptions.defaultMemoryBytes() / nodes)
                : Arguments.size("--memory", memory, StoreOptions.MIN_MEMORY_BYTES);
        return new StoreOptions(Optional.ofNullable(store).map(StoreChoice::parse), bytes, directIo);
    }

    /** Throws if a new home with this many shards on each of its nodes would not fit. */
    public void requireFit(int nodes, int shards, boolean replicated) {
        StoreOptions options = options(nodes);
        boolean resident = options.store().map(StoreChoice.CHRONICLE::equals).orElse(true);
        var plan = new MemoryPlan(options.memoryBytes(), resident, shards, replicated);
        plan.shortfall().ifPresent(shortfall -> {
            throw new IllegalArgumentException(shortfall + ", or choose fewer --shards");
        });
    }

    /** The options, as arguments to serve. */
    public List<String> arguments(int nodes) {
        var arguments = new ArrayList<>(List.of("--memory", (options(nodes).memoryBytes() >> 20) + "m"));
        if (store != null) {
            arguments.addAll(List.of("--store", store));
        }
        if (directIo) {
            arguments.add("--direct-io");
        }
        return arguments;
    }
}
