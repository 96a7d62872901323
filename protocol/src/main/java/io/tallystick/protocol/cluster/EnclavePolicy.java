package io.tallystick.protocol.cluster;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.bytes.MalformedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The enclaves to which the owner gives the secret, and the platforms that they may run on. No policy admits a debug
 * enclave.
 *
 * <pre>
 * enclave MRENCLAVE MRSIGNER PRODUCT LEAST_SVN     one line for each build
 * tcb STATUS...                                    the accepted statuses
 * advisories ID...                                 if it is there, a platform may have no others
 * </pre>
 */
public final class EnclavePolicy {
    public static final int MEASUREMENT_BYTES = 32;

    /** Intel's statuses for a platform that has the latest microcode. */
    public static final List<String> USUAL_STATUSES =
            List.of("UpToDate", "SWHardeningNeeded", "ConfigurationNeeded", "ConfigurationAndSWHardeningNeeded");

    public static final EnclavePolicy NONE = new EnclavePolicy(List.of(), USUAL_STATUSES, List.of());

    /** One build of the enclave. Under Occlum its signer can shadow files in it, so both measurements count. */
    public static final class Build {
        public final String mrenclave;
        public final String mrsigner;
        public final int product;
        public final int minSvn;

        public Build(String mrenclave, String mrsigner, int product, int minSvn) {
            this.mrenclave = Bytes.hex(Bytes.unhex(mrenclave.toLowerCase(Locale.ROOT), MEASUREMENT_BYTES));
            this.mrsigner = Bytes.hex(Bytes.unhex(mrsigner.toLowerCase(Locale.ROOT), MEASUREMENT_BYTES));
            this.product = product;
            this.minSvn = minSvn;
        }
    }

    public final List<Build> builds;
    public final List<String> statuses;

    /** Empty if any are accepted. */
    public final List<String> advisories;

    public EnclavePolicy(List<Build> builds, List<String> statuses, List<String> advisories) {
        if (statuses.isEmpty()
                || !Stream.concat(statuses.stream(), advisories.stream())
                        .allMatch(word -> word.matches("[A-Za-z0-9-]{1,64}"))) {
            throw new MalformedException("a status or an advisory is one word, such as UpToDate or INTEL-SA-00615");
        }
        this.builds = List.copyOf(builds);
        this.statuses = List.copyOf(statuses);
        this.advisories = List.copyOf(advisories);
    }

    static EnclavePolicy parse(Lines lines) {
        var builds = new ArrayList<Build>();
        while (lines.at("enclave")) {
            List<String> fields = lines.fields("enclave", 4);
            builds.add(
                    new Build(fields.get(0), fields.get(1), lines.number(fields.get(2)), lines.number(fields.get(3))));
        }
        return builds.isEmpty()
                ? NONE
                : new EnclavePolicy(
                        builds,
                        lines.fields("tcb", 1),
                        lines.at("advisories") ? lines.fields("advisories", 1) : List.of());
    }

    /** No lines, if it admits no enclave. */
    String text() {
        var text = new StringBuilder();
        builds.forEach(build -> text.append(
                "enclave " + build.mrenclave + " " + build.mrsigner + " " + build.product + " " + build.minSvn + "\n"));
        if (!builds.isEmpty()) {
            text.append("tcb " + String.join(" ", statuses) + "\n");
            text.append(advisories.isEmpty() ? "" : "advisories " + String.join(" ", advisories) + "\n");
        }
        return text.toString();
    }
}
