package io.tallystick.protocol.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tallystick.protocol.bytes.Lines;
import java.net.URLDecoder;
import java.net.URLEncoder;

/** A prefix as the cluster file has it: {@code LABEL:PREFIX}, with the prefix's bytes URL-encoded. */
final class Prefixes {
    private Prefixes() {}

    static byte[] parse(String field, Lines lines) {
        try {
            return URLDecoder.decode(field.substring(field.indexOf(':') + 1), ISO_8859_1)
                    .getBytes(ISO_8859_1);
        } catch (IllegalArgumentException e) {
            throw lines.error("a prefix has a bad % escape");
        }
    }

    static String text(String label, byte[] prefix) {
        return label + ":" + URLEncoder.encode(new String(prefix, ISO_8859_1), ISO_8859_1);
    }
}
