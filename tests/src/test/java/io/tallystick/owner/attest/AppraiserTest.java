package io.tallystick.owner.attest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.protocol.cluster.EnclavePolicy;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The refusals that no real quote shows, since they take Intel's signature over something bad. */
class AppraiserTest {
    private static final String BUILD = "b1".repeat(32);

    private final FakeIntel intel = new FakeIntel();
    private EnclavePolicy policy = new FakeEnclave(intel, 0, BUILD).policy();
    private byte[] report = FakeIntel.report(BUILD, FakeEnclave.SIGNER, 0, 1, 5, new byte[64]);

    @Test
    void goodQuotePassesOnlyUnderTheTestsOwnRoot() throws IOException {
        assertThat(appraise().refusal()).isEmpty();
        assertThat(appraise().tcb().orElseThrow().status()).isEqualTo("UpToDate");
        var underIntelsRoot = new Appraiser(intel, policy, InstantSource.system());
        Appraisal appraisal = underIntelsRoot.appraise(intel.quote(report), Optional.empty());
        assertThat(appraisal.refusal().map(RefusedQuoteException::refusal)).contains(Refusal.WRONG_ROOT);
    }

    @ParameterizedTest
    @ValueSource(ints = {FakeIntel.LEAF_SERIAL, FakeIntel.CA_SERIAL, FakeIntel.SIGNER_SERIAL})
    void revokedCertificate(int serial) throws IOException {
        intel.revokedSerial = serial;
        assertRefused(Refusal.REVOKED_CERTIFICATE);
    }

    @Test
    void certificateThatIsForSomethingElse() throws IOException {
        intel.signerName = "Intel SGX PCK Platform CA";
        assertRefused(Refusal.BAD_CERTIFICATE);
        intel.signerName = "Intel SGX TCB Signing";
        intel.leafName = "Intel SGX TCB Signing";
        assertRefused(Refusal.BAD_CERTIFICATE);
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '"',
            value = {
                "'id':'SGX', 'id':'TDX', BAD_TCB_INFO",
                "'version':3, 'version':2, BAD_TCB_INFO",
                "'id':'QE', 'id':'QVE', BAD_QE_IDENTITY",
                "'nextUpdate':'2, 'nextUpdate':'1, EXPIRED_COLLATERAL",
                "'issueDate':'2, 'issueDate':'3, EXPIRED_COLLATERAL",
                "00AB00, 00AC00, WRONG_PLATFORM",
                "'pceId':'0000', 'pceId':'0001', WRONG_PLATFORM",
                "'mrsigner':'8c, 'mrsigner':'8d, WRONG_QUOTING_ENCLAVE",
                "'isvprodid':1, 'isvprodid':2, WRONG_QUOTING_ENCLAVE",
                "'miscselect':'00, 'miscselect':'01, WRONG_QUOTING_ENCLAVE",
                "'attributes':'11, 'attributes':'01, WRONG_QUOTING_ENCLAVE",
                "'pcesvn':5, 'pcesvn':6, "
            })
    void documentThatSaysOtherwise(String was, String is, Refusal expected) throws IOException {
        intel.json = text -> text.replace(was, is);
        if (expected == null) {
            assertThat(appraise().tcb().orElseThrow().status()).isEqualTo("ConfigurationNeeded");
        } else {
            assertRefused(expected);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "2, 8, OutOfDate",
        "3, 8, Revoked",
        "5, 7, OutOfDate",
        "4, 6, OutOfDateConfigurationNeeded",
        "5, 4, Revoked"
    })
    void oldOrRevokedPlatformIsRefusedByDefault(int svn, int qeSvn, String status) throws IOException {
        intel.svn = svn;
        intel.qeSvn = qeSvn;
        assertRefused(Refusal.TCB_NOT_ACCEPTED);
        assertThat(appraise().tcb().orElseThrow().status()).isEqualTo(status);
        policy = new EnclavePolicy(policy.builds, List.of(status), List.of());
        assertThat(appraise().refusal().isPresent()).isEqualTo(status.equals("Revoked"));
    }

    @Test
    void platformBelowEveryLevel() throws IOException {
        intel.svn = 1;
        assertRefused(Refusal.UNKNOWN_TCB);
    }

    @Test
    void publicSignerEvenIfThePolicyNamesIt() throws IOException {
        report = FakeIntel.report(BUILD, Appraiser.PUBLIC_SIGNER, 0, 1, 5, new byte[64]);
        policy = new EnclavePolicy(
                List.of(new EnclavePolicy.Build(BUILD, Appraiser.PUBLIC_SIGNER, 0, 0)), policy.statuses, List.of());
        assertRefused(Refusal.PUBLIC_SIGNER);
    }

    @Test
    void quoteOverOtherData() throws IOException {
        report = FakeIntel.report(BUILD, FakeEnclave.SIGNER, 0, 1, 5, new byte[] {1});
        assertRefused(Refusal.WRONG_REPORT_DATA);
    }

    @Test
    void javaThatAcceptsASignatureOfZerosChecksNoQuote() {
        for (String broken : List.of("17", "17.0.2", "18")) {
            assertThatThrownBy(() -> Certificates.requireSoundEcdsa(Runtime.Version.parse(broken)))
                    .hasMessageContaining("17.0.3");
        }
        Stream.of("17.0.3", "18.0.1", "21").map(Runtime.Version::parse).forEach(Certificates::requireSoundEcdsa);
    }

    private Appraisal appraise() throws IOException {
        return intel.appraiser(policy).appraise(intel.quote(report), Optional.of(new byte[64]));
    }

    private void assertRefused(Refusal expected) throws IOException {
        assertThat(appraise().refusal().map(RefusedQuoteException::refusal)).contains(expected);
    }
}
