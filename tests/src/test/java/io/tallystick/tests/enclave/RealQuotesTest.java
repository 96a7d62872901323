package io.tallystick.tests.enclave;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.tallystick.owner.attest.Appraiser;
import io.tallystick.owner.attest.Collateral;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Prerequisites;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code tally attest} on quotes from real hardware, with Intel's own collateral. */
@Tag("parallel")
class RealQuotesTest extends HomeFixture {
    private static final String ENCLAVE = "33d8736db756ed4997e04ba358d27833188f1932ff7b1d156904d3f560452fbb";
    private static final String SIGNER = "815f42f11cf64430c30bab7816ba596a1da0130c3b028b673133a66cf9a3e0e6";

    private Path samples;
    private final Map<String, String> options = new LinkedHashMap<>();

    @BeforeEach
    void takeTheProcessorSample() {
        samples = Prerequisites.sharedData("sgx");
        options.put("--quote", samples.resolve("processor-ca/quote.bin").toString());
        options.put("--collateral", samples.resolve("processor-ca").toString());
        options.put("--at", "2025-07-01T00:00:00Z");
        options.put("--mrenclave", ENCLAVE);
        options.put("--mrsigner", SIGNER);
    }

    @Test
    void processorQuotePasses() {
        Commands.Ran ran = attest("--json");
        assertThat(ran.code()).as(ran.err()).isZero();
        assertThat(ran.out())
                .isEqualTo("{\"mrenclave\":\"" + ENCLAVE + "\",\"mrsigner\":\"" + SIGNER
                        + "\",\"product\":0,\"svn\":0,\"debug\":false,\"report_data\":\""
                        + Bytes.hex(Arrays.copyOf(bytes("Hello, world!"), 64))
                        + "\",\"fmspc\":\"00a067110000\",\"tcb_status\":\"ConfigurationAndSWHardeningNeeded\","
                        + "\"advisories\":[\"INTEL-SA-00289\",\"INTEL-SA-00615\"],\"accepted\":true}\n");
    }

    @Test
    void platformQuotePasses() {
        options.put("--quote", samples.resolve("platform-ca/quote.bin").toString());
        options.put("--collateral", samples.resolve("platform-ca").toString());
        options.put("--at", "2025-09-01");
        options.put("--mrenclave", "a4f45c39dac622cb1dd32ddb35a52ec92db41d0fa88a1c911c49e59c534f61cd");
        options.put("--mrsigner", "8F2DBC0F9C5D3378D596974B2DEED1F93223CC49242899F83809BCC92546132C");
        Commands.Ran ran = attest();
        assertThat(ran.code()).as(ran.err()).isZero();
        assertThat(ran.out().lines())
                .contains(
                        "FMSPC:       00606a000000",
                        "TCB status:  SWHardeningNeeded",
                        "advisories:  INTEL-SA-00615",
                        "report data: " + "0".repeat(128));
    }

    @Test
    void debugEnclaveIsRefusedThoughThePolicyNamesIt() {
        options.put("--quote", samples.resolve("processor-ca/quote-debug.bin").toString());
        options.put("--mrenclave", "a39d532e6ac9fe8ad9418851bbe26e1dee7408006505fce8580b511b97e704b4");
        options.put("--mrsigner", "9affcfae47b848ec2caf1c49b4b283531e1cc425f93582b36806e52a43d78d1a");
        assertThat(assertRefused("DEBUG_ENCLAVE"))
                .contains(
                        options.get("--mrenclave"),
                        options.get("--mrsigner"),
                        "ConfigurationAndSWHardeningNeeded",
                        "00".repeat(31) + "03c0d8928bbe2b5cee5253a3ccff2fb0a21e4f99adb1c972f1c4796423275e0fff");
    }

    @ParameterizedTest
    @CsvSource({
        "--at, 2025-07-19T10:01:19Z, EXPIRED_COLLATERAL",
        "--at, 2025-06-19T10:56:10Z, EXPIRED_COLLATERAL",
        "--mrenclave, " + SIGNER + ", WRONG_MEASUREMENT",
        "--mrsigner, " + ENCLAVE + ", WRONG_SIGNER",
        "--product, 1, WRONG_PRODUCT",
        "--least-svn, 1, OLD_SVN",
        "--accept-tcb, UpToDate, TCB_NOT_ACCEPTED",
        "--accept-advisories, INTEL-SA-00615, ADVISORY_NOT_ACCEPTED"
    })
    void refusalStillSaysWhatTheQuoteHolds(String option, String value, String refusal) {
        options.put(option, value);
        assertThat(assertRefused(refusal)).contains(ENCLAVE, SIGNER, "ConfigurationAndSWHardeningNeeded");
    }

    @Test
    void withNoPolicyNothingPasses() {
        options.keySet().removeAll(Set.of("--mrenclave", "--mrsigner"));
        assertRefused("WRONG_MEASUREMENT");
    }

    @ParameterizedTest
    @CsvSource({
        "0, MALFORMED_QUOTE",
        "12, MALFORMED_QUOTE",
        "30, BAD_QUOTE_SIGNATURE",
        "112, BAD_QUOTE_SIGNATURE",
        "432, MALFORMED_QUOTE",
        "440, BAD_QUOTE_SIGNATURE",
        "510, UNBOUND_ATTESTATION_KEY",
        "700, BAD_QE_SIGNATURE",
        "960, BAD_QE_SIGNATURE",
        "1020, UNBOUND_ATTESTATION_KEY",
        "1046, MALFORMED_QUOTE"
    })
    void changedByteInTheQuote(int at, String refusal) throws IOException {
        byte[] quote = quote();
        quote[at] ^= 1;
        useQuote(quote);
        assertRefused(refusal);
    }

    @Test
    @Tag("long")
    void noByteBeforeTheCertificatesCanChangeAndNoneBeCutOff() throws IOException {
        var build = new EnclavePolicy.Build(ENCLAVE, SIGNER, 0, 0);
        var policy = new EnclavePolicy(List.of(build), EnclavePolicy.USUAL_STATUSES, List.of());
        var clock = InstantSource.fixed(Instant.parse(options.get("--at")));
        var appraiser = new Appraiser(Collateral.in(samples.resolve("processor-ca")), policy, clock);
        assertThat(appraiser.appraise(quote(), Optional.empty()).refusal()).isEmpty();
        for (int at = 0; at < 1052; at++) {
            byte[] quote = quote();
            byte[] cut = Arrays.copyOf(quote, 4 * at);
            assertThat(appraiser.appraise(cut, Optional.empty()).refusal()).isPresent();
            quote[at] ^= (byte) 0x80;
            assertThat(appraiser.appraise(quote, Optional.empty()).refusal())
                    .as("byte " + at)
                    .isPresent();
        }
    }

    /** The byte is in the certificate's serial number. */
    @ParameterizedTest
    @CsvSource({"0, BAD_CERTIFICATE", "1, BAD_CERTIFICATE", "2, WRONG_ROOT"})
    void changedCertificate(int place, String refusal) throws IOException {
        byte[] quote = quote();
        Matcher begin = Pattern.compile("-----BEGIN CERTIFICATE-----\n").matcher(new String(quote, ISO_8859_1));
        int at = begin.results().toList().get(place).end() + 30;
        quote[at] = (byte) (quote[at] == 'A' ? 'B' : 'A');
        useQuote(quote);
        assertRefused(refusal);
    }

    @ParameterizedTest
    @CsvSource({
        "tcb-info.json, 171, BAD_TCB_INFO",
        "qe-identity.json, 150, BAD_QE_IDENTITY",
        "tcb-signing.pem, 58, BAD_CERTIFICATE",
        "pck-crl.der, 145, BAD_REVOCATION_LIST",
        "root-ca-crl.der, 140, BAD_REVOCATION_LIST"
    })
    void changedByteInTheCollateral(String name, int at, String refusal) throws IOException {
        Path file = copyCollateral().resolve(name);
        byte[] bytes = Files.readAllBytes(file);
        bytes[at] ^= 1;
        Files.write(file, bytes);
        assertRefused(refusal);
    }

    @Test
    void unsignedCopyOfADocumentBesideTheSignedOne() throws IOException {
        Path file = copyCollateral().resolve("tcb-info.json");
        String genuine = Files.readString(file);
        String unsigned = genuine.substring(0, genuine.indexOf(",\"signature\""));
        String forged = unsigned.replace("ConfigurationAndSWHardeningNeeded", "UpToDate");
        Files.writeString(file, forged + "," + genuine.substring(1));
        assertRefused("BAD_TCB_INFO");
    }

    @Test
    void collateralComesFromAPccsToo() throws IOException {
        Path files = Path.of(options.remove("--collateral"));
        Map<String, byte[]> bodies = Map.of(
                "tcb?fmspc=00a067110000", Files.readAllBytes(files.resolve("tcb-info.json")),
                "qe/identity", Files.readAllBytes(files.resolve("qe-identity.json")),
                "pckcrl?ca=processor&encoding=der", Files.readAllBytes(files.resolve("pck-crl.der")),
                "rootcacrl", bytes(Bytes.hex(Files.readAllBytes(files.resolve("root-ca-crl.der")))));
        String signing = Files.readString(files.resolve("tcb-signing.pem"));
        String root = Files.readString(samples.resolve("intel-sgx-root-ca.pem"));
        String chain = URLEncoder.encode(signing + root, UTF_8).replace("+", "%20");
        HttpServer pccs = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        pccs.createContext("/sgx/certification/v4/", exchange -> {
            byte[] body = bodies.get(exchange.getRequestURI().toString().replace("/sgx/certification/v4/", ""));
            exchange.getResponseHeaders().add("TCB-Info-Issuer-Chain", chain);
            exchange.sendResponseHeaders(body == null ? 404 : 200, 0);
            exchange.getResponseBody().write(body == null ? new byte[0] : body);
            exchange.close();
        });
        pccs.start();
        try {
            options.put("--pccs", "http://127.0.0.1:" + pccs.getAddress().getPort() + "/sgx/certification/v4/");
            assertThat(attest().code()).isZero();
            options.put("--quote", samples.resolve("platform-ca/quote.bin").toString());
            assertThat(attest().code()).isEqualTo(2);
            assertThat(attest().err()).contains("the PCCS did not give", "fmspc=00606a000000");
        } finally {
            pccs.stop(0);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "--at, yesterday, is not a time",
        "--mrenclave, abc, 64 hex digits",
        "--accept-tcb, Revoked, --accept-tcb takes",
        "--collateral, nowhere, no such file",
        "--quote, nothing, no such file"
    })
    void mistakesAreNoRefusals(String option, String value, String message) {
        options.put(option, value);
        assertThat(attest().code()).isEqualTo(2);
        assertThat(attest().err()).contains(message);
    }

    private byte[] quote() throws IOException {
        return Files.readAllBytes(samples.resolve("processor-ca/quote.bin"));
    }

    private void useQuote(byte[] quote) throws IOException {
        options.put("--quote", Files.write(directory.resolve("quote"), quote).toString());
    }

    private Path copyCollateral() throws IOException {
        Path copy = Files.createDirectory(directory.resolve("collateral"));
        for (Path file : Directories.contents(samples.resolve("processor-ca")).keySet()) {
            Files.write(copy.resolve(file.getFileName()), Files.readAllBytes(file));
        }
        options.put("--collateral", copy.toString());
        return copy;
    }

    private Commands.Ran attest(String... more) {
        var arguments = new ArrayList<>(List.of("attest"));
        options.forEach((option, value) -> arguments.addAll(List.of(option, value)));
        arguments.addAll(List.of(more));
        return tally.run(arguments.toArray(String[]::new));
    }

    private String assertRefused(String refusal) {
        Commands.Ran ran = attest();
        assertThat(ran.err()).contains(refusal).hasLineCount(1);
        assertThat(ran.out()).contains("refusal:     " + refusal);
        assertThat(ran.code()).isEqualTo(3);
        return ran.out();
    }
}
