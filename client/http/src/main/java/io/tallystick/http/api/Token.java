package io.tallystick.http.api;

import static io.tallystick.http.wire.Problem.Kind.UNAUTHORIZED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.handler.codec.http.HttpHeaders;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.regex.Pattern;

/** The secret that every request must show. */
public final class Token {
    private static final Pattern FORM = Pattern.compile("[!-~]{1,4096}");
    private static final String SCHEME = "Bearer ";

    private final byte[] digest;

    public Token(String text) {
        if (!FORM.matcher(text).matches()) {
            throw new IllegalArgumentException(
                    "a token is 1 to 4096 printable ASCII characters without spaces; make one with 'openssl rand -hex 32'");
        }
        digest = digest(text);
    }

    /** Digests are compared, so the time taken shows neither the token's length nor how much of a guess was right. */
    void require(HttpHeaders headers) {
        String given = headers.get("Authorization", "");
        if (!given.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
                || !MessageDigest.isEqual(
                        digest, digest(given.substring(SCHEME.length()).strip()))) {
            throw UNAUTHORIZED
                    .because((given.isEmpty()
                                    ? "every request needs the front end's token"
                                    : "that is not the front end's token")
                            + "; send it as 'Authorization: Bearer TOKEN'")
                    .withHeader("WWW-Authenticate", "Bearer");
        }
    }

    private static byte[] digest(String text) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(text.getBytes(ISO_8859_1));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
