package io.tallystick.owner.attest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.protocol.crypto.Sha256;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * Certificates, collateral and quotes in Intel's formats, under a root of the test's own. A test changes a field, and
 * whatever is asked for next is signed with that change.
 */
public final class FakeIntel implements Collateral {
    private static final String SGX = "1.2.840.113741.1.13.1";
    private static final String QE_SIGNER = "8c".repeat(32);

    private record Party(X500Name name, KeyPair keys, int serial) {
        Party(String name, KeyPair keys, int serial) {
            this(new X500Name("CN=" + name), keys, serial);
        }

        ContentSigner signer() throws OperatorCreationException {
            return new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate());
        }
    }

    static final int CA_SERIAL = 2;
    static final int LEAF_SERIAL = 3;
    static final int SIGNER_SERIAL = 4;

    int revokedSerial = 99;
    String leafName = "Intel SGX PCK Certificate";
    String signerName = "Intel SGX TCB Signing";
    int svn = 5;
    int qeSvn = 8;
    UnaryOperator<String> json = UnaryOperator.identity();

    private final Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    private final Party root = new Party("Intel SGX Root CA", newKeys(), 1);
    private final Party authority = new Party("Intel SGX PCK Processor CA", newKeys(), CA_SERIAL);
    private final KeyPair leafKeys = newKeys();
    private final KeyPair signerKeys = newKeys();
    private final byte[] rootCertificate = certificate(root, root, true, null);

    public Appraiser appraiser(EnclavePolicy policy) {
        return new Appraiser(Bytes.hex(Sha256.of(rootCertificate)), this, policy, InstantSource.system());
    }

    /** A report body with these measurements. */
    public static byte[] report(String mrenclave, String mrsigner, int product, int version, long flags, byte[] data) {
        return ByteBuffer.allocate(ReportBody.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(48, flags)
                .put(64, Bytes.unhex(mrenclave, 32))
                .put(128, Bytes.unhex(mrsigner, 32))
                .putShort(256, (short) product)
                .putShort(258, (short) version)
                .put(320, data)
                .array();
    }

    public byte[] quote(byte[] report) {
        KeyPair attestation = newKeys();
        byte[] encoded = attestation.getPublic().getEncoded();
        byte[] point = Arrays.copyOfRange(encoded, encoded.length - 64, encoded.length);
        byte[] quoting = report("00".repeat(32), QE_SIGNER, 1, qeSvn, 0x15, Sha256.of(point));
        byte[] leaf = certificate(new Party(leafName, leafKeys, LEAF_SERIAL), authority, false, platform());
        byte[] chain = pem(leaf, certificate(authority, root, true, null), rootCertificate);
        byte[] signed = ByteBuffer.allocate(432)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putShort((short) 3)
                .putShort((short) 2)
                .put(12, Bytes.unhex("939a7233f79c4ca9940a0db3957f0607", 16))
                .put(48, report)
                .array();
        return ByteBuffer.allocate(1020 + chain.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(signed)
                .putInt(584 + chain.length)
                .put(sign(attestation, signed))
                .put(point)
                .put(quoting)
                .put(sign(leafKeys, quoting))
                .putShort((short) 0)
                .putShort((short) 5)
                .putInt(chain.length)
                .put(chain)
                .array();
    }

    private ASN1Encodable platform() {
        ASN1Encodable[] tcb = IntStream.rangeClosed(1, 17)
                .mapToObj(part -> field(".2." + part, new ASN1Integer(svn)))
                .toArray(ASN1Encodable[]::new);
        return new DERSequence(new ASN1Encodable[] {
            field(".2", new DERSequence(tcb)),
            field(".3", new DEROctetString(new byte[2])),
            field(".4", new DEROctetString(new byte[] {0, (byte) 0xab, 0, 0, 0, 0}))
        });
    }

    private static ASN1Encodable field(String suffix, ASN1Encodable value) {
        return new DERSequence(new ASN1Encodable[] {new ASN1ObjectIdentifier(SGX + suffix), value});
    }

    @Override
    public byte[] read(Part part, Platform platform) {
        return switch (part) {
            case TCB_INFO ->
                document(
                        "tcbInfo",
                        "'id':'SGX','version':3,'fmspc':'00AB00000000','pceId':'0000','tcbLevels':["
                                + level(2, "OutOfDate") + "," + level(5, "UpToDate") + ","
                                + level(4, "ConfigurationNeeded") + "," + level(3, "Revoked") + "]");
            case QE_IDENTITY ->
                document(
                        "enclaveIdentity",
                        "'id':'QE','version':2,'miscselect':'00000000','miscselectMask':'FFFFFFFF',"
                                + "'attributes':'11000000000000000000000000000000','attributesMask':'FBFFFFFFFFFFFFFF0000000000000000','mrsigner':'"
                                + QE_SIGNER
                                + "','isvprodid':1,'tcbLevels':[{'tcb':{'isvsvn':8},'tcbStatus':'UpToDate'},{'tcb':{'isvsvn':6},'tcbStatus':'OutOfDate'},{'tcb':{'isvsvn':4},'tcbStatus':'Revoked'}]");
            case TCB_SIGNING -> pem(certificate(new Party(signerName, signerKeys, SIGNER_SERIAL), root, false, null));
            case PCK_CRL -> revocations(authority);
            case ROOT_CRL -> revocations(root);
        };
    }

    /** As the files that {@code --collateral} takes. */
    public Path writeTo(Path directory) throws IOException {
        List<String> names =
                List.of("tcb-info.json", "qe-identity.json", "tcb-signing.pem", "pck-crl.der", "root-ca-crl.der");
        for (Part part : Part.values()) {
            Files.write(directory.resolve(names.get(List.of(Part.values()).indexOf(part))), read(part, null));
        }
        return directory;
    }

    private static String level(int least, String status) {
        return "{'tcb':{'sgxtcbcomponents':[" + String.join(",", Collections.nCopies(16, "{'svn':" + least + "}"))
                + "],'pcesvn':" + least + "},'tcbStatus':'" + status + "'}";
    }

    private byte[] document(String name, String fields) {
        String dates = "'issueDate':'" + now.minusSeconds(60) + "','nextUpdate':'" + now.plusSeconds(3600) + "'";
        String body = json.apply("{" + dates + "," + fields + "}").replace('\'', '"');
        String signature = Bytes.hex(sign(signerKeys, body.getBytes(UTF_8)));
        return ("{\"" + name + "\":" + body + ",\"signature\":\"" + signature + "\"}").getBytes(UTF_8);
    }

    @SuppressWarnings("JavaUtilDate")
    private byte[] revocations(Party issuer) {
        return unchecked(() -> new X509v2CRLBuilder(issuer.name, Date.from(now.minusSeconds(60)))
                .setNextUpdate(Date.from(now.plusSeconds(3600)))
                .addCRLEntry(BigInteger.valueOf(revokedSerial), Date.from(now.minusSeconds(60)), 0)
                .build(issuer.signer())
                .getEncoded());
    }

    @SuppressWarnings("JavaUtilDate")
    private byte[] certificate(Party subject, Party issuer, boolean isAuthority, ASN1Encodable sgx) {
        return unchecked(() -> {
            X509v3CertificateBuilder draft = new JcaX509v3CertificateBuilder(
                            issuer.name,
                            BigInteger.valueOf(subject.serial),
                            Date.from(now.minusSeconds(60)),
                            Date.from(now.plusSeconds(3600)),
                            subject.name,
                            subject.keys.getPublic())
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(isAuthority));
            if (sgx != null) {
                draft.addExtension(new ASN1ObjectIdentifier(SGX), false, sgx);
            }
            return draft.build(issuer.signer()).getEncoded();
        });
    }

    private static byte[] pem(byte[]... certificates) {
        return Stream.of(certificates)
                .map(der -> "-----BEGIN CERTIFICATE-----\n"
                        + Base64.getMimeEncoder().encodeToString(der) + "\n-----END CERTIFICATE-----\n")
                .collect(Collectors.joining())
                .getBytes(UTF_8);
    }

    private static byte[] sign(KeyPair keys, byte[] message) {
        return unchecked(() -> {
            Signature signature = Signature.getInstance("SHA256withECDSAinP1363Format");
            signature.initSign(keys.getPrivate());
            signature.update(message);
            return signature.sign();
        });
    }

    private static KeyPair newKeys() {
        return unchecked(() -> {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            return generator.generateKeyPair();
        });
    }

    private static <T> T unchecked(Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
