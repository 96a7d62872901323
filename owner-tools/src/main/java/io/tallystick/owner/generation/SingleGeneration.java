package io.tallystick.owner.generation;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.trust.EndorserFile;
import io.tallystick.node.home.GenerationSwap;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.pages.PageStoreFactory;
import io.tallystick.owner.CounterFile;
import io.tallystick.owner.Owner;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.recovery.log.FileLog;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;

/** A single server's next generation, which {@link GenerationSwap} puts in place. */
final class SingleGeneration extends NewGeneration {
    private final PageStoreFactory pageStores;
    private final int replacedGeneration;
    private final Optional<List<LogHead>> certified;
    private final ClientConfig client;

    /** The caller holds the home's lock and the owner's. */
    SingleGeneration(Home home, Owner owner, ClusterSecret secret, GenerationFile file, PageStoreFactory pageStores)
            throws IOException {
        super(home, owner, secret);
        this.pageStores = pageStores;
        // An attempt that failed at its last step leaves the owner's file a generation ahead of the home's.
        ClusterFile replaced = Files.exists(home.clusterFile()) ? home.readClusterFile() : file.last();
        replacedGeneration = replaced.topology().generation();
        certified = readCounter(replaced);
        byte[] counter = Endorser.newState(file.last().topology().shards().size(), new SecureRandom());
        client = file.sign(
                owner, List.of(new Endorser(secret, counter, state -> {}).publicKey()), certified.isPresent());
        try {
            GenerationSwap.prepare(home, client.cluster());
            DurableFiles.replace(GenerationSwap.staged(home.counterFile()), EndorserFile.image(counter), true);
            Secrets.write(GenerationSwap.staged(home.secretFile()), secret.revealText());
            Secrets.write(GenerationSwap.staged(home.clientConfig()), client.revealText());
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private Optional<List<LogHead>> readCounter(ClusterFile replaced) throws IOException {
        if (!CounterFile.isReadable(home)) {
            return Optional.empty();
        }
        try {
            return Optional.of(CounterFile.certified(home, secret, replaced));
        } catch (SetupException ofAnotherGeneration) {
            return Optional.empty();
        }
    }

    int replacedGeneration() {
        return replacedGeneration;
    }

    @Override
    ClusterFile cluster() {
        return client.cluster();
    }

    @Override
    Optional<LogHead> certified(int shard) {
        return certified.map(logHeads -> logHeads.get(shard));
    }

    /** This may be called again for a shard whose start has failed. */
    @Override
    void stage(int shard, Start start) throws IOException {
        Path directory = GenerationSwap.stagedShard(home, shard);
        DurableFiles.deleteTree(directory);
        FileLog.create(directory, cluster());
        try (var counter = new CounterFile(GenerationSwap.staged(home.counterFile()), secret, cluster())) {
            start.run(offlineRunner(shard, directory, pageStores, secret, counter.endorsers()));
        }
    }

    @Override
    Optional<Path> install() throws IOException {
        // Any page store can start from any checkpoint, so this file need not be part of the swap.
        pageStores.file().write(home);
        owner.remember(cluster());
        GenerationSwap.commit(home, cluster());
        return Optional.of(GenerationSwap.replacedData(home, cluster())).filter(Files::exists);
    }

    @Override
    public void close() throws IOException {
        if (!GenerationSwap.isCommitted(home)) {
            GenerationSwap.discard(home);
        }
    }
}
