package io.tallystick.node.home;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.recovery.ratis.Credentials;
import io.tallystick.shard.DurableFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Optional;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;
import org.bouncycastle.util.io.pem.PemWriter;

/** One party's {@link Credentials}, as three PEM files in a directory. */
public final class TlsFiles {
    private static final String AUTHORITY = "authority.pem";
    private static final String CERTIFICATE = "certificate.pem";
    private static final String KEY = "key.pem";

    private TlsFiles() {}

    public static boolean exist(Path directory) {
        return Files.exists(directory.resolve(KEY));
    }

    public static Credentials read(Path directory) throws IOException {
        return new Credentials(
                readCertificate(directory.resolve(AUTHORITY)),
                readCertificate(directory.resolve(CERTIFICATE)),
                readKey(directory.resolve(KEY)));
    }

    public static Optional<Credentials> readIf(boolean wanted, Path directory) throws IOException {
        return wanted ? Optional.of(read(directory)) : Optional.empty();
    }

    public static void write(Path directory, Credentials credentials) throws IOException {
        DurableFiles.createDirectory(directory);
        DurableFiles.replace(directory.resolve(AUTHORITY), pem("CERTIFICATE", der(credentials.authority())), false);
        DurableFiles.replace(directory.resolve(CERTIFICATE), pem("CERTIFICATE", der(credentials.certificate())), false);
        writeKey(directory.resolve(KEY), credentials.key());
    }

    /** The authority's certificate in DER, for a client's configuration. It is empty without credentials. */
    public static byte[] authorityOf(Optional<Credentials> credentials) {
        return credentials.map(own -> der(own.authority())).orElse(new byte[0]);
    }

    public static void writeKey(Path file, PrivateKey key) throws IOException {
        DurableFiles.replace(file, pem("PRIVATE KEY", key.getEncoded()), true);
    }

    public static PrivateKey readKey(Path file) throws IOException {
        try {
            return KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(readPem(file)));
        } catch (GeneralSecurityException e) {
            throw Home.unusable(file, new IOException("it is not a key"));
        }
    }

    private static X509Certificate readCertificate(Path file) throws IOException {
        try {
            return (X509Certificate) CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(readPem(file)));
        } catch (CertificateException e) {
            throw Home.unusable(file, new IOException("it is not a certificate"));
        }
    }

    private static byte[] der(X509Certificate certificate) {
        try {
            return certificate.getEncoded();
        } catch (CertificateException e) {
            throw new IllegalStateException("a certificate that was parsed can be encoded", e);
        }
    }

    private static byte[] pem(String type, byte[] der) throws IOException {
        var text = new StringWriter();
        try (var writer = new PemWriter(text)) {
            writer.writeObject(new PemObject(type, der));
        }
        return text.toString().getBytes(US_ASCII);
    }

    private static byte[] readPem(Path file) throws IOException {
        return Home.parse(file, text -> {
            try (var reader = new PemReader(new StringReader(text))) {
                return Optional.ofNullable(reader.readPemObject())
                        .orElseThrow(IOException::new)
                        .getContent();
            } catch (IOException | IllegalStateException e) {
                throw new MalformedException("it is not in PEM");
            }
        });
    }
}
