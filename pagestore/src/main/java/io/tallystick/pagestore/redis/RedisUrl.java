package io.tallystick.pagestore.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.HashMap;
import java.util.Map;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.SslOptions;
import redis.clients.jedis.SslVerifyMode;

/** {@code redis[s]://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE][?prefix=PREFIX&cacert=FILE]}. No message repeats the password. */
public final class RedisUrl {
    private static final int DEFAULT_PORT = 6379;
    private static final int TIMEOUT_MILLISECONDS = 5000;

    private final URI uri;
    private final Map<String, String> parameters = new HashMap<>();

    public RedisUrl(String text) {
        try {
            uri = new URI(text);
        } catch (URISyntaxException e) {
            throw bad("is malformed at character " + (e.getIndex() + 1) + ", which may need a % escape");
        }
        if (uri.getHost() == null
                || uri.getPort() > 0xffff
                || uri.getFragment() != null
                || !uri.getPath().matches("/?|/[0-9]{1,5}")) {
            throw bad("has no usable host, port or database");
        }
        for (String pair :
                uri.getRawQuery() == null ? new String[0] : uri.getRawQuery().split("&", -1)) {
            String[] parts = pair.split("=", 2);
            if (parts.length < 2 || !(parts[0].equals("prefix") || (parts[0].equals("cacert") && isTls()))) {
                throw bad("takes only prefix= and, with rediss, cacert=");
            }
            parameters.put(parts[0], decode(parts[1]));
        }
        if (!prefix().matches("[A-Za-z0-9_.:/-]{1,100}")) {
            throw bad("has a prefix that is not letters, digits and _ . : / -");
        }
    }

    private static IllegalArgumentException bad(String problem) {
        return new IllegalArgumentException(
                "the Redis URL " + problem + "; write it as redis://:PASSWORD@HOST:PORT/0?prefix=NAME");
    }

    private static String decode(String escaped) {
        return URLDecoder.decode(escaped.replace("+", "%2B"), UTF_8);
    }

    private boolean isTls() {
        return uri.getScheme().equals("rediss");
    }

    String prefix() {
        return parameters.getOrDefault("prefix", "tallystick");
    }

    /** The URL in full, with its password. */
    public String reveal() {
        return uri.toString();
    }

    Jedis connect() throws IOException {
        String path = uri.getPath();
        DefaultJedisClientConfig.Builder config = DefaultJedisClientConfig.builder()
                .resp2()
                .timeoutMillis(TIMEOUT_MILLISECONDS)
                .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
                .database(path.length() > 1 ? Integer.parseInt(path.substring(1)) : 0);
        if (uri.getRawUserInfo() != null) {
            String[] parts = uri.getRawUserInfo().split(":", 2);
            config.password(decode(parts[parts.length - 1]));
            if (parts.length == 2 && !parts[0].isEmpty()) {
                config.user(decode(parts[0]));
            }
        }
        if (isTls()) {
            config.sslOptions(tls());
        }
        return new Jedis(new HostAndPort(uri.getHost(), port()), config.build());
    }

    /** The server's name is checked, against the given authority or else the JVM's. */
    private SslOptions tls() throws IOException {
        SslOptions.Builder options = SslOptions.builder().sslVerifyMode(SslVerifyMode.FULL);
        String file = parameters.get("cacert");
        if (file == null) {
            return options.build();
        }
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            KeyStore trusted = KeyStore.getInstance("JKS");
            trusted.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                trusted.setCertificateEntry("authority-" + trusted.size(), certificate);
            }
            var bytes = new ByteArrayOutputStream();
            trusted.store(bytes, new char[0]);
            return options.trustStoreType("JKS")
                    .truststore(() -> new ByteArrayInputStream(bytes.toByteArray()), new char[0])
                    .build();
        } catch (GeneralSecurityException | IOException e) {
            throw new IOException("cacert=" + file + " is not a readable PEM certificate");
        }
    }

    private int port() {
        return uri.getPort() < 0 ? DEFAULT_PORT : uri.getPort();
    }

    @Override
    public String toString() {
        return uri.getScheme() + "://" + uri.getHost() + ":" + port();
    }
}
