package io.tallystick.owner.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLDecoder;
import java.util.HexFormat;
import java.util.Set;

/** Collateral from a caching service that speaks version 4 of Intel's API. */
public final class Pccs implements Collateral {
    private static final int TIMEOUT_MILLISECONDS = 30_000;
    private static final String PREFIX = "/sgx/certification/v4/";

    private final String base;

    /** The address may end with the API's own path, as in {@code sgx_default_qcnl.conf}. */
    public Pccs(URI address) {
        if (!Set.of("http", "https").contains(String.valueOf(address.getScheme())) || address.getHost() == null) {
            throw new IllegalArgumentException("--pccs must be an address such as https://pccs.example.com:8081");
        }
        this.base = address.toString().replaceFirst("(/sgx/certification/v4)?/*$", "") + PREFIX;
    }

    @Override
    public byte[] read(Part part, Platform platform) throws IOException {
        String path = switch (part) {
            case TCB_INFO, TCB_SIGNING -> "tcb?fmspc=" + platform.fmspc();
            case QE_IDENTITY -> "qe/identity";
            case PCK_CRL -> "pckcrl?ca=" + platform.issuer() + "&encoding=der";
            case ROOT_CRL -> "rootcacrl";
        };
        var call = (HttpURLConnection) URI.create(base + path).toURL().openConnection();
        call.setConnectTimeout(TIMEOUT_MILLISECONDS);
        call.setReadTimeout(TIMEOUT_MILLISECONDS);
        call.setInstanceFollowRedirects(false);
        try (InputStream in = call.getInputStream()) {
            if (call.getResponseCode() != HttpURLConnection.HTTP_OK) {
                throw new IOException("status " + call.getResponseCode());
            }
            if (part == Part.TCB_SIGNING) {
                // A plus sign in this header belongs to Base64, and must not be decoded as a space.
                String chain = String.valueOf(call.getHeaderField("TCB-Info-Issuer-Chain"));
                return URLDecoder.decode(chain.replace("+", "%2B"), US_ASCII).getBytes(US_ASCII);
            }
            return decodeIfHex(in.readNBytes(MAX_BYTES));
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException(
                    "the PCCS did not give " + base + path + " (" + e + "); check --pccs, or use --collateral", e);
        }
    }

    /** The service gives some revocation lists in hex. */
    private static byte[] decodeIfHex(byte[] body) {
        String text = new String(body, US_ASCII).strip();
        return text.length() % 2 == 0 && text.chars().allMatch(HexFormat::isHexDigit)
                ? HexFormat.of().parseHex(text)
                : body;
    }
}
