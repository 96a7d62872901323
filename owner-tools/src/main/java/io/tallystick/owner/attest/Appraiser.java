package io.tallystick.owner.attest;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.enclave.Challenge;
import java.io.IOException;
import java.math.BigInteger;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Checks an SGX quote against Intel's collateral and the owner's policy. It runs on the owner's machine, by the owner's clock. */
public final class Appraiser {
    /** The SHA-256 of the Intel SGX Root CA's certificate. */
    private static final String INTEL_ROOT = "44a0196b2b99f889b8e149e95b807a350e7424964399e885a7cbb8ccfab674d3";

    /** The signer of Occlum's default key, which everyone has. */
    public static final String PUBLIC_SIGNER = "83d719e77deaca1470f6baf62a4d774303c899db69020f9c70ee1dfc08c7ce9e";

    private final String root;
    private final Collateral collateral;
    private final EnclavePolicy policy;
    private final InstantSource clock;

    public Appraiser(Collateral collateral, EnclavePolicy policy, InstantSource clock) {
        this(INTEL_ROOT, collateral, policy, clock);
    }

    /** Only tests can name another root: no option or file reaches this, so only Intel's hardware passes. */
    Appraiser(String root, Collateral collateral, EnclavePolicy policy, InstantSource clock) {
        Certificates.requireSoundEcdsa(Runtime.version());
        this.root = root;
        this.collateral = collateral;
        this.policy = policy;
        this.clock = clock;
    }

    /**
     * Throws only if the collateral cannot be had.
     *
     * @param reportData the report data that the quote must carry; empty for a stored quote, whose freshness nothing
     *     can show
     */
    public Appraisal appraise(byte[] bytes, Optional<byte[]> reportData) throws IOException {
        Quote quote = null;
        Platform platform = null;
        Tcb tcb = null;
        RefusedQuoteException refusal = null;
        try {
            quote = Quote.parse(bytes);
            platform = Platform.of(quote.chain.get(0));
            byte[] tcbJson = collateral.read(Collateral.Part.TCB_INFO, platform);
            var tcbInfo = new SignedJson(tcbJson, "tcbInfo", "the TCB info", Refusal.BAD_TCB_INFO);
            byte[] qeJson = collateral.read(Collateral.Part.QE_IDENTITY, platform);
            var qeIdentity = new SignedJson(qeJson, "enclaveIdentity", "the QE identity", Refusal.BAD_QE_IDENTITY);
            try {
                tcb = Tcb.of(platform, tcbInfo.body, quote.quotingEnclave, qeIdentity.body);
            } finally {
                // Even a refused quote has its TCB status reported, but a forgery outranks an unknown TCB.
                checkEvidence(quote, platform, tcbInfo, qeIdentity, clock.instant());
            }
            checkPolicy(quote.enclave, tcb);
            Refusal.WRONG_REPORT_DATA.unless(
                    reportData.isEmpty() || Arrays.equals(reportData.get(), quote.enclave.reportData()),
                    "the quote is not over this challenge and key, so it is an old one or another enclave's");
        } catch (RefusedQuoteException e) {
            refusal = e;
        }
        return new Appraisal(
                Optional.ofNullable(quote).map(read -> read.enclave),
                Optional.ofNullable(platform),
                Optional.ofNullable(tcb),
                Optional.ofNullable(refusal));
    }

    private void checkEvidence(Quote quote, Platform platform, SignedJson tcbInfo, SignedJson qeIdentity, Instant at)
            throws IOException {
        X509Certificate leaf = quote.chain.get(0);
        X509Certificate issuer = quote.chain.get(1);
        X509Certificate anchor = quote.chain.get(2);
        Refusal.WRONG_ROOT.unless(
                Bytes.hex(Certificates.hash(anchor)).equals(root),
                "the quote's certificates do not come from Intel's SGX root");
        Certificates.validate(List.of(leaf, issuer), anchor, "SGX PCK Certificate", at);
        X509Certificate signer = Certificates.parse(collateral.read(Collateral.Part.TCB_SIGNING, platform)).stream()
                .findFirst()
                .orElseThrow(() -> Refusal.BAD_CERTIFICATE.because("the collateral has no signing certificate"));
        Certificates.validate(List.of(signer), anchor, "SGX TCB Signing", at);
        Certificates.requireUnrevoked(
                collateral.read(Collateral.Part.ROOT_CRL, platform), anchor, List.of(issuer, signer), at);
        Certificates.requireUnrevoked(collateral.read(Collateral.Part.PCK_CRL, platform), issuer, List.of(leaf), at);

        Refusal.BAD_QE_SIGNATURE.unless(
                Certificates.signed(leaf, quote.quotingEnclave.bytes(), quote.quotingSignature),
                "the platform did not sign the quoting enclave's report");
        byte[] binding = new Sha256()
                .add(quote.attestationKey)
                .add(quote.authenticationData)
                .finish();
        Refusal.UNBOUND_ATTESTATION_KEY.unless(
                Arrays.equals(quote.quotingEnclave.reportData(), Arrays.copyOf(binding, Challenge.REPORT_DATA_BYTES)),
                "the key that signed the quote is not the quoting enclave's");
        Refusal.BAD_QUOTE_SIGNATURE.unless(
                Certificates.signedByPoint(quote.attestationKey, quote.signed, quote.signature),
                "the quote was changed after it was signed");

        tcbInfo.check(signer, "SGX", 3, at);
        qeIdentity.check(signer, "QE", 2, at);
        Refusal.WRONG_QUOTING_ENCLAVE.unless(
                isIdentifiedBy(quote.quotingEnclave, qeIdentity.body),
                "the enclave that made the quote is not Intel's");
        Refusal.WRONG_PLATFORM.unless(
                tcbInfo.body.get("fmspc").text().equalsIgnoreCase(platform.fmspc())
                        && tcbInfo.body.get("pceId").text().equalsIgnoreCase(platform.pceId()),
                "the TCB info is for another kind of platform; get that for FMSPC " + platform.fmspc());
    }

    private static boolean isIdentifiedBy(ReportBody report, SignedJson.Value identity) {
        // The number is little-endian in the report, and its bytes are in the same order in the document.
        byte[] miscSelect =
                new Buffer().i32(Integer.reverseBytes(report.miscSelect())).toArray();
        return report.mrsigner().equalsIgnoreCase(identity.get("mrsigner").text())
                && report.product() == identity.get("isvprodid").number()
                && matches(miscSelect, identity, "miscselect")
                && matches(report.attributes(), identity, "attributes");
    }

    private static boolean matches(byte[] reported, SignedJson.Value identity, String field) {
        return new BigInteger(1, reported)
                .and(new BigInteger(1, identity.get(field + "Mask").hex()))
                .equals(new BigInteger(1, identity.get(field).hex()));
    }

    private void checkPolicy(ReportBody enclave, Tcb tcb) {
        Refusal.DEBUG_ENCLAVE.unless(
                !enclave.isDebug(),
                "it is a debug enclave, whose memory its host can read; build it with debuggable set to false");
        Refusal.PUBLIC_SIGNER.unless(
                !enclave.mrsigner().equals(PUBLIC_SIGNER),
                "it is signed with Occlum's default key, which everyone has; sign it with your own");
        Refusal.TCB_NOT_ACCEPTED.unless(
                policy.statuses.contains(tcb.status()) && !tcb.status().equals(Tcb.REVOKED),
                "the platform's status is " + tcb.status() + "; update its firmware");
        Refusal.ADVISORY_NOT_ACCEPTED.unless(
                policy.advisories.isEmpty() || policy.advisories.containsAll(tcb.advisories()),
                "the platform has the advisories " + tcb.advisories() + ", and the policy accepts only "
                        + policy.advisories);
        String unnamed = policy.builds.isEmpty()
                ? "the policy names no enclave; give --mrenclave and --mrsigner, or run 'tally cluster admit'"
                : "the policy does not name this MRENCLAVE";
        List<EnclavePolicy.Build> builds = narrow(
                policy.builds,
                build -> build.mrenclave.equals(enclave.mrenclave()),
                Refusal.WRONG_MEASUREMENT,
                unnamed);
        builds = narrow(
                builds,
                build -> build.mrsigner.equals(enclave.mrsigner()),
                Refusal.WRONG_SIGNER,
                "the policy names another MRSIGNER for it");
        builds = narrow(
                builds,
                build -> build.product == enclave.product(),
                Refusal.WRONG_PRODUCT,
                "the policy names another product id for it");
        narrow(
                builds,
                build -> build.minSvn <= enclave.svn(),
                Refusal.OLD_SVN,
                "its SVN, " + enclave.svn() + ", is below the policy's least");
    }

    private static List<EnclavePolicy.Build> narrow(
            List<EnclavePolicy.Build> builds, Predicate<EnclavePolicy.Build> fits, Refusal refusal, String otherwise) {
        List<EnclavePolicy.Build> left = builds.stream().filter(fits).toList();
        refusal.unless(!left.isEmpty(), otherwise);
        return left;
    }
}
