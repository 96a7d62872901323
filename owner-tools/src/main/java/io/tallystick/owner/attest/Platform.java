package io.tallystick.owner.attest;

import io.tallystick.protocol.bytes.Bytes;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.jspecify.annotations.Nullable;

/**
 * What Intel has certified of one processor.
 *
 * @param fmspc names its model and kind of package, and so which collateral applies
 * @param components the security versions of its sixteen parts
 * @param issuer {@code processor} or {@code platform}
 */
public record Platform(String fmspc, String pceId, List<Integer> components, int pceSvn, String issuer) {
    private static final String SGX = "1.2.840.113741.1.13.1";
    private static final int COMPONENTS = 16;

    static Platform of(X509Certificate certificate) {
        try {
            var extension = ASN1OctetString.getInstance(certificate.getExtensionValue(SGX));
            Map<String, ASN1Encodable> fields = fields(extension.getOctets());
            Map<String, ASN1Encodable> tcb = fields(fields.get(SGX + ".2"));
            String issuer = certificate.getIssuerX500Principal().getName();
            return new Platform(
                    hex(fields.get(SGX + ".4")),
                    hex(fields.get(SGX + ".3")),
                    IntStream.rangeClosed(1, COMPONENTS)
                            .mapToObj(part -> number(tcb.get(SGX + ".2." + part)))
                            .toList(),
                    number(tcb.get(SGX + ".2.17")),
                    issuer.contains("PCK Platform CA") ? "platform" : "processor");
        } catch (RuntimeException e) {
            // The library reports a field that is missing, or of another type, in several ways.
            throw Refusal.BAD_CERTIFICATE.because("the platform's certificate has no SGX extension that can be read");
        }
    }

    private static Map<String, ASN1Encodable> fields(@Nullable Object sequence) {
        var fields = new HashMap<String, ASN1Encodable>();
        for (ASN1Encodable field : ASN1Sequence.getInstance(sequence)) {
            ASN1Sequence pair = ASN1Sequence.getInstance(field);
            fields.put(ASN1ObjectIdentifier.getInstance(pair.getObjectAt(0)).getId(), pair.getObjectAt(1));
        }
        return fields;
    }

    private static String hex(@Nullable ASN1Encodable value) {
        return Bytes.hex(ASN1OctetString.getInstance(value).getOctets());
    }

    private static int number(@Nullable ASN1Encodable value) {
        return ASN1Integer.getInstance(value).intValueExact();
    }
}
