package io.tallystick.cli.owner;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.owner.attest.Appraisal;
import io.tallystick.owner.attest.Appraiser;
import io.tallystick.owner.attest.Quote;
import io.tallystick.owner.attest.Tcb;
import io.tallystick.owner.cluster.Admin;
import io.tallystick.owner.cluster.Attestation;
import io.tallystick.owner.cluster.ClusterUnavailableException;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.protocol.cluster.Placement;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "attest",
        description = {
            "Check an SGX quote, or ask each running node's enclave for a fresh one.",
            "The policy is that of the home's cluster.conf, changed by any options. Exits with 3 if a quote is refused."
        })
public final class AttestCommand extends Subcommand {
    @Option(names = "--quote", paramLabel = "FILE", description = "A stored quote, of version 3.")
    @Nullable
    Path quote;

    @Option(
            names = "--at",
            paramLabel = "TIME",
            description = "Judge a stored quote as of this time, such as 2025-07-01T00:00:00Z. Default: now.")
    @Nullable
    Instant at;

    @Option(names = "--json", description = "Print a JSON object for each quote.")
    boolean json;

    @CommandLine.Mixin
    CollateralOptions collateral = new CollateralOptions();

    @CommandLine.Mixin
    PolicyOptions policy = new PolicyOptions();

    @Override
    protected int run() throws IOException {
        if (quote == null) {
            return askNodes();
        }
        EnclavePolicy base =
                Files.exists(home().clusterFile()) ? home().readClusterFile().policy() : EnclavePolicy.NONE;
        Appraiser appraiser = appraiser(base);
        try (InputStream in = Files.newInputStream(quote)) {
            return report(Map.of(), appraiser.appraise(in.readNBytes(Quote.MAX_BYTES + 1), Optional.empty()));
        }
    }

    private int askNodes() throws IOException {
        if (at != null) {
            throw new IllegalArgumentException("--at goes with --quote; a running enclave is judged as of now");
        }
        Placement placement = homePlacement();
        if (placement != Placement.OCCLUM) {
            throw new SetupException("this store's placement is " + placement.label()
                    + ", so no enclave can vouch for it; to check a stored quote, give --quote");
        }
        var codes = new HashSet<Integer>();
        try (var admin = new Admin(home())) {
            var attestation = new Attestation(admin, appraiser(admin.cluster.policy()));
            for (NodeInfo nodeInfo : admin.view().layout().nodeInfos()) {
                try {
                    codes.add(report(Map.of("node", nodeInfo.number()), attestation.challenge(nodeInfo).appraisal));
                } catch (ClusterUnavailableException e) {
                    tell(String.valueOf(e.getMessage()));
                    codes.add(Exit.UNAVAILABLE);
                }
            }
        }
        return codes.contains(Exit.VIOLATION) ? Exit.VIOLATION : Collections.max(codes);
    }

    private Appraiser appraiser(EnclavePolicy base) {
        InstantSource clock = at == null ? InstantSource.system() : InstantSource.fixed(at);
        return new Appraiser(collateral.source(), policy.applyTo(base, false), clock);
    }

    private int report(Map<String, Object> firstFields, Appraisal appraisal) throws IOException {
        var fields = new LinkedHashMap<>(firstFields);
        appraisal.enclave().ifPresent(enclave -> {
            fields.put("mrenclave", enclave.mrenclave());
            fields.put("mrsigner", enclave.mrsigner());
            fields.put("product", enclave.product());
            fields.put("svn", enclave.svn());
            fields.put("debug", enclave.isDebug());
            fields.put("report_data", Bytes.hex(enclave.reportData()));
        });
        appraisal.platform().ifPresent(platform -> fields.put("fmspc", platform.fmspc()));
        fields.put("tcb_status", appraisal.tcb().map(Tcb::status).orElse("unknown"));
        fields.put("advisories", appraisal.tcb().map(Tcb::advisories).orElse(List.of()));
        var refused = appraisal.refusal();
        fields.put("accepted", refused.isEmpty());
        refused.ifPresent(reason -> fields.put("refusal", reason.refusal().name()));
        if (json) {
            printJson(fields);
        } else {
            printLines(fields);
        }
        terminal().out().flush();
        refused.ifPresent(reason -> tell("the quote is refused: " + reason.getMessage()));
        return refused.isEmpty() ? Exit.DONE : Exit.VIOLATION;
    }

    private void printLines(Map<String, Object> fields) throws IOException {
        for (Map.Entry<String, Object> field : fields.entrySet()) {
            String value = field.getValue() instanceof List<?> items
                    ? items.stream().map(String::valueOf).collect(joining(" "))
                    : field.getValue().toString();
            terminal().printRow("%-12s %s", label(field.getKey()) + ":", value);
        }
    }

    private static String label(String field) {
        return switch (field) {
            case "mrenclave", "mrsigner", "svn", "fmspc" -> field.toUpperCase(Locale.ROOT);
            case "tcb_status" -> "TCB status";
            case "report_data" -> "report data";
            default -> field;
        };
    }

    private void printJson(Map<String, Object> fields) throws IOException {
        try (JsonGenerator out = terminal().json()) {
            out.writeStartObject();
            for (Map.Entry<String, Object> field : fields.entrySet()) {
                out.writeFieldName(field.getKey());
                if (field.getValue() instanceof List<?> items) {
                    out.writeArray(items.stream().map(String::valueOf).toArray(String[]::new), 0, items.size());
                } else {
                    out.writePOJO(field.getValue());
                }
            }
            out.writeEndObject();
            out.writeRaw('\n');
        }
    }
}
