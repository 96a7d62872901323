package io.tallystick.owner.attest;

/** Why a quote is refused. Scripts may rely on the names. */
public enum Refusal {
    MALFORMED_QUOTE,
    WRONG_ROOT,
    BAD_CERTIFICATE,
    BAD_REVOCATION_LIST,
    REVOKED_CERTIFICATE,
    EXPIRED_COLLATERAL,
    BAD_QE_SIGNATURE,
    UNBOUND_ATTESTATION_KEY,
    BAD_QUOTE_SIGNATURE,
    BAD_TCB_INFO,
    BAD_QE_IDENTITY,
    WRONG_QUOTING_ENCLAVE,
    WRONG_PLATFORM,
    UNKNOWN_TCB,
    DEBUG_ENCLAVE,
    PUBLIC_SIGNER,
    TCB_NOT_ACCEPTED,
    ADVISORY_NOT_ACCEPTED,
    WRONG_MEASUREMENT,
    WRONG_SIGNER,
    WRONG_PRODUCT,
    OLD_SVN,
    WRONG_REPORT_DATA;

    RefusedQuoteException because(String reason) {
        return new RefusedQuoteException(this, reason);
    }

    void unless(boolean holds, String otherwise) {
        if (!holds) {
            throw because(otherwise);
        }
    }
}
