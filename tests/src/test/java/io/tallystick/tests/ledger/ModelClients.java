package io.tallystick.tests.ledger;

import io.tallystick.client.Mode;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClientEntry;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.protocol.cluster.Grant;
import io.tallystick.protocol.cluster.Keep;
import io.tallystick.protocol.request.Op;
import io.tallystick.tests.support.TestCluster;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What the ledger's models need of a simulated client beyond its public calls: a clock of its own, and a new cluster file without blocking. */
public final class ModelClients {
    private ModelClients() {}

    public static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    public static long micros(Instant time) {
        return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
    }

    /** A client whose time of day is ahead of the network's by so much. */
    public static Tallystick skewed(
            ClientConfig config, Mode mode, SimulatedNetwork network, long skewMicros, SecureRandom random) {
        Class<?> type = SimulatedNetwork.class.getInterfaces()[0];
        InvocationHandler handler =
                (proxy, method, arguments) -> method.getName().equals("timeOfDay")
                        ? (Object) (network.timeOfDay() + skewMicros)
                        : invoke(method, network, arguments);
        Supplier<Object> skewed = () -> Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
        return (Tallystick) call(Tallystick.builder(Path.of("unused")).mode(mode), "open", config, skewed, random);
    }

    /** A later file of the cluster, in which the admin may also prune, and the clerk may also write under these prefixes. */
    public static ClusterFile file(TestCluster cluster, int version, List<Keep> keeps, List<String> clerkPrefixes) {
        var clients = new ArrayList<ClientEntry>();
        for (ClientEntry client : cluster.file.clients()) {
            var grants = new ArrayList<>(client.grants());
            if (client.key().equals(cluster.admin.publicKey())) {
                grants.add(Grant.toPrune(new byte[0]));
            } else {
                clerkPrefixes.forEach(prefix -> grants.add(new Grant(true, ModelRange.bytes(prefix))));
            }
            clients.add(new ClientEntry(client.name(), client.key(), grants));
        }
        return ClusterFile.sign(cluster.owner, version, cluster.file.topology(), EnclavePolicy.NONE, keeps, clients);
    }

    /** Sends what {@link Tallystick#updateClusterFile} sends. The client must be online. */
    public static CompletableFuture<Void> install(Tallystick client, ClusterFile file) {
        Object decoder;
        try {
            Field wrote = Class.forName("io.tallystick.client.Decoders").getDeclaredField("WROTE");
            wrote.setAccessible(true);
            decoder = wrote.get(null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
        byte[] request = Op.UPDATE_CLUSTER.request(file.bytes());
        return CompletableFuture.allOf(IntStream.range(
                        0, file.topology().shards().size())
                .mapToObj(shard ->
                        (CompletableFuture<?>) call(call(client, "router"), "send", shard, request, true, decoder))
                .toArray(CompletableFuture<?>[]::new));
    }

    private static Object call(Object target, String name, Object... arguments) {
        Method method = Arrays.stream(target.getClass().getDeclaredMethods())
                .filter(each -> each.getName().equals(name) && each.getParameterCount() == arguments.length)
                .findFirst()
                .orElseThrow();
        return invoke(method, target, arguments);
    }

    private static Object invoke(Method method, Object target, Object[] arguments) {
        try {
            method.setAccessible(true);
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e.getCause());
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
