package io.tallystick.cli.owner;

import io.tallystick.protocol.cluster.EnclavePolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name an enclave, and the platforms that it may run on. */
final class PolicyOptions {
    @Option(
            names = "--mrenclave",
            paramLabel = "HEX",
            description = "The enclave's measurement, from 'occlum print mrenclave'.")
    @Nullable
    String mrenclave;

    @Option(names = "--mrsigner", paramLabel = "HEX", description = "Its signer, from 'occlum print mrsigner'.")
    @Nullable
    String mrsigner;

    @Option(names = "--product", paramLabel = "N", description = "Its product id. Default: 0.")
    int product;

    @Option(names = "--least-svn", paramLabel = "N", description = "The least security version. Default: 0.")
    int minSvn;

    @Option(
            names = "--accept-tcb",
            paramLabel = "STATUS",
            split = ",",
            description = "The TCB statuses to accept. At first: all that are not OutOfDate or Revoked.")
    List<String> statuses = new ArrayList<>();

    @Option(
            names = "--accept-advisories",
            paramLabel = "ID",
            split = ",",
            description = "Accept no other advisories than these. At first: any.")
    List<String> advisories = new ArrayList<>();

    /** Applies the options to {@code base}. A named enclave replaces those admitted, unless {@code keeping}. */
    EnclavePolicy applyTo(EnclavePolicy base, boolean keeping) {
        var known = new ArrayList<>(EnclavePolicy.USUAL_STATUSES);
        known.addAll(List.of("OutOfDate", "OutOfDateConfigurationNeeded"));
        if (!known.containsAll(statuses)) {
            throw new IllegalArgumentException("--accept-tcb takes any of " + String.join(", ", known));
        }
        var builds = new ArrayList<>(base.builds);
        build().ifPresent(named -> {
            builds.removeIf(old -> !keeping || old.mrenclave.equals(named.mrenclave));
            builds.add(named);
        });
        return new EnclavePolicy(
                builds,
                statuses.isEmpty() ? base.statuses : statuses,
                advisories.isEmpty() ? base.advisories : advisories);
    }

    private Optional<EnclavePolicy.Build> build() {
        if (mrenclave == null && mrsigner == null && product == 0 && minSvn == 0) {
            return Optional.empty();
        }
        if (mrenclave == null
                || mrsigner == null
                || !Stream.of(mrenclave, mrsigner).allMatch(hex -> hex.matches("[0-9A-Fa-f]{64}"))) {
            throw new IllegalArgumentException(
                    "name an enclave by both --mrenclave and --mrsigner, each of 64 hex digits");
        }
        if (Math.min(product, minSvn) < 0 || Math.max(product, minSvn) > 0xffff) {
            throw new IllegalArgumentException("--product and --least-svn must be from 0 to 65535");
        }
        return Optional.of(new EnclavePolicy.Build(mrenclave, mrsigner, product, minSvn));
    }
}
