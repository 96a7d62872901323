package io.tallystick.owner.attest;

import java.util.Optional;

/**
 * What a quote says, as far as it could be read, and whether it passed. If the quote was refused, the other fields are
 * unverified.
 *
 * @param refusal empty if the quote passed
 */
public record Appraisal(
        Optional<ReportBody> enclave,
        Optional<Platform> platform,
        Optional<Tcb> tcb,
        Optional<RefusedQuoteException> refusal) {}
