package io.tallystick.cli.owner;

import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Terminal;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.lifecycle.Threads;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.runner.RefusedHistoryException;
import io.tallystick.owner.Owner;
import io.tallystick.owner.attest.Appraiser;
import io.tallystick.owner.attest.RefusedQuoteException;
import io.tallystick.owner.cluster.Admin;
import io.tallystick.owner.cluster.Attestation;
import io.tallystick.owner.cluster.ClusterUnavailableException;
import io.tallystick.owner.cluster.Provisioning;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.protocol.cluster.Placement;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The owner's commands for a cluster whose trusted sides have no disk. */
final class EnclaveCommands {
    private static final Duration WATCH_PERIOD = Duration.ofSeconds(1);

    private EnclaveCommands() {}

    /** Provisions repeatedly until {@code done}, and reports each new failure once. */
    static void watch(Provisioning provisioning, Terminal terminal, BooleanSupplier done) {
        for (String last = ""; !done.getAsBoolean(); Threads.pause(WATCH_PERIOD.toNanos())) {
            String failure = "";
            try {
                provisioning.run();
            } catch (IOException
                    | ClusterUnavailableException
                    | RefusedQuoteException
                    | RefusedHistoryException
                    | SetupException e) {
                failure = String.valueOf(e.getMessage());
            }
            if (!failure.isEmpty() && !failure.equals(last)) {
                terminal.tell(failure);
            }
            last = failure;
        }
    }

    @Command(
            name = "admit",
            description =
                    "Sign a cluster file that admits an enclave in place of those before, or accepts other platforms.")
    static final class Admit extends Subcommand {
        @CommandLine.Mixin
        PolicyOptions policy = new PolicyOptions();

        @Option(names = "--keep", description = "Go on admitting the others too, as during an upgrade.")
        boolean keep;

        @Override
        protected int run() throws IOException {
            Owner owner = Owner.read(home());
            try (Closeable lock = owner.lock()) {
                ClusterFile current = home().readClusterFile();
                Placement placement = current.topology().placement();
                if (placement != Placement.OCCLUM) {
                    throw new SetupException(
                            "this store's placement is " + placement.label() + ", which has no enclaves");
                }
                EnclavePolicy next = policy.applyTo(current.policy(), keep);
                if (next.builds.isEmpty()
                        || next.builds.stream().anyMatch(build -> build.mrsigner.equals(Appraiser.PUBLIC_SIGNER))) {
                    throw new IllegalArgumentException(
                            "give the --mrenclave and --mrsigner of an enclave that is signed with your own key, and not Occlum's default");
                }
                owner.publish(owner.revise(current, next));
                tell("version " + (current.version() + 1) + " of the cluster file admits " + next.builds.size()
                        + " enclave(s); run 'tally cluster provision'");
            }
            return Exit.DONE;
        }
    }

    @Command(
            name = "provision",
            description =
                    "After nodes without a disk have started: give the secret to each enclave that passes attestation, and take new endorsers into the counter.")
    static final class Provision extends Subcommand {
        @CommandLine.Mixin
        CollateralOptions collateral = new CollateralOptions();

        @Option(
                names = "--watch",
                description = "Go on doing so until it is signalled. Start it again after 'cluster admit'.")
        boolean watch;

        @Override
        protected int run() throws IOException {
            try (var admin = new Admin(home())) {
                if (!admin.knownLayout().diskless()) {
                    throw new SetupException(
                            "this cluster's nodes have the secret and their endorsers in trust/, and need no provisioning");
                }
                Optional<Attestation> attestation = Optional.empty();
                if (admin.cluster.topology().placement() == Placement.OCCLUM) {
                    var appraiser = new Appraiser(collateral.source(), admin.cluster.policy(), InstantSource.system());
                    attestation = Optional.of(new Attestation(admin, appraiser));
                }
                var provisioning = new Provisioning(admin, attestation, this::tell);
                if (watch) {
                    watch(provisioning, terminal(), () -> false);
                }
                provisioning.run();
                ClusterView view = admin.view();
                int endorsers = view.layout().counter().size();
                if (view.endorsersAtWork() < endorsers) {
                    String remedy = view.mismatch().orElse("start the other nodes, and run this again");
                    throw new ClusterUnavailableException(view.endorsersAtWork() + " of the counter's " + endorsers
                            + " endorsers are at work; " + remedy);
                }
            }
            return Exit.DONE;
        }
    }
}
