package io.tallystick.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.node.verifier.RemoteVerifier;
import io.tallystick.node.verifier.VerifierProcess;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.enclave.Charter;
import io.tallystick.protocol.verifier.VerifierPort;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The placement that the lying-host, crash and cluster tests run in. The profile {@code process} changes it. */
public final class Placements {
    public static final String UNDER_TEST = System.getProperty("tallystick.placement", "embedded");

    /** Far more than one test has at a time, and fewer than the process takes. */
    private static final int OPEN_VERIFIERS = 100;

    private static final Map<String, Address> PROCESSES = new HashMap<>();
    private static final List<Process> CHILDREN = new ArrayList<>();
    private static final ArrayDeque<RemoteVerifier> OPEN = new ArrayDeque<>();

    private Placements() {}

    public static boolean isProcess() {
        return UNDER_TEST.equals("process");
    }

    /** In this JVM, or in a real trusted process that has the cluster's secret and ends with this one. */
    public static synchronized VerifierPort newVerifier(TestCluster cluster, int shard) {
        if (!isProcess()) {
            return new Verifier(cluster.secret, shard, cluster.random);
        }
        if (OPEN.size() == OPEN_VERIFIERS) {
            OPEN.remove().close();
        }
        OPEN.add(new RemoteVerifier(
                PROCESSES.computeIfAbsent(cluster.secret.revealText(), text -> start(cluster.secret)), shard));
        return OPEN.getLast();
    }

    private static Address start(ClusterSecret secret) {
        try {
            Path trust = Files.createTempDirectory(Prerequisites.ROOT.resolve("tests/target"), "trust");
            Files.write(trust.resolve("charter"), new Charter(secret, 1).revealBytes());
            var command = new ArrayList<>(VerifierProcess.command(256 << 20));
            command.addAll(List.of("--child", "--trust", trust.toString(), "--listen", "127.0.0.1:0"));
            Process child = new ProcessBuilder(command).start();
            CHILDREN.add(child);
            return addressIn(child.inputReader(UTF_8).readLine());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads a trusted process's output. */
    public static Address addressIn(String output) {
        String port = output.replaceFirst("(?s).*ready on 127\\.0\\.0\\.1:([0-9]+).*", "$1");
        return new Address("127.0.0.1", Integer.parseInt(port));
    }
}
