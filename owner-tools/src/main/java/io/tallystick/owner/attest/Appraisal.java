package io.tallystick.owner.attest;

import java.util.Optional;

/**
 * What a quote says, as far as it could be read, and whether it passed. If it did not, nothing else here is vouched for.
 *
 * @param refusal empty if it passed
 */
public record Appraisal(
        Optional<ReportBody> enclave,
        Optional<Platform> platform,
        Optional<Tcb> tcb,
        Optional<RefusedQuoteException> refusal) {}
