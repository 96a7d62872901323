package io.tallystick.cli.owner;

import io.tallystick.owner.attest.Collateral;
import io.tallystick.owner.attest.Pccs;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where Intel's collateral comes from. */
final class CollateralOptions {
    @Option(
            names = "--collateral",
            paramLabel = "DIR",
            description = "Holds tcb-info.json, qe-identity.json, tcb-signing.pem, pck-crl.der and root-ca-crl.der.")
    @Nullable
    Path directory;

    @Option(names = "--pccs", paramLabel = "URL", description = "Fetch those from this caching service instead.")
    @Nullable
    URI pccs;

    Collateral source() {
        if (directory != null && pccs == null) {
            return Collateral.in(directory);
        }
        if (directory == null && pccs != null) {
            return new Pccs(pccs);
        }
        throw new IllegalArgumentException("give Intel's collateral by either --collateral DIR or --pccs URL");
    }
}
