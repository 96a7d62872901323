package io.tallystick.enclave.side;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.OneUseCipher;
import io.tallystick.protocol.enclave.Challenge;
import io.tallystick.protocol.enclave.Charter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.SecureRandom;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How an enclave comes by the secret: from the owner, in answer to a quote, or from the sealed copy that it left with
 * the host. That copy opens only for the same code and signer on the same processor, and holds the owner's key and the
 * cluster's id under the same tag as the secret. It never changes, so an old copy of it is as good as a new one.
 *
 * <pre>
 * sealed := "TALLYSLD" | format:i32 | ISVSVN:2 | CPUSVN:16 | CONFIGSVN:2 | key id:32 | charter under AES-GCM
 * </pre>
 */
final class Vault {
    private static final byte[] HEADER =
            new Buffer().raw("TALLYSLD".getBytes(US_ASCII)).i32(1).toArray();
    private static final int SVN_BYTES = 2;
    private static final int CPUSVN_BYTES = 16;
    private static final int KEY_ID_BYTES = 32;
    private static final int RECIPE_BYTES = 2 * SVN_BYTES + CPUSVN_BYTES + KEY_ID_BYTES;

    private static final int REPORT_CPUSVN_AT = 0;
    private static final int REPORT_ISVSVN_AT = 258;
    private static final int REPORT_CONFIGSVN_AT = 260;

    private static final short SEAL_KEY = 4;

    /** With MRSIGNER alone, any other program from the same signer could open it. */
    private static final short MRENCLAVE_AND_MRSIGNER = 1 | 2;

    /** It includes the debug bit, so a debug launch of the same code gets another key. */
    private static final long FLAGS_MASK = 0xFF0000000000000BL;

    private static final int MISC_MASK = 0xF0000000;

    private final Hardware hardware;
    private final SecureRandom random;
    private @Nullable Challenge challenge;
    private KeyExchange exchange;

    Vault(Hardware hardware, SecureRandom random) {
        this.hardware = hardware;
        this.random = random;
        this.exchange = new KeyExchange(random);
    }

    byte[] answer(Challenge asked) throws IOException {
        challenge = asked;
        exchange = new KeyExchange(random);
        return new Buffer()
                .raw(exchange.share())
                .raw(hardware.quote(asked.reportData(exchange.share())))
                .toArray();
    }

    Charter unwrap(byte[] wrapped) {
        if (challenge == null) {
            throw new MalformedException("it has not been challenged since it started");
        }
        return challenge.unwrap(wrapped, exchange);
    }

    byte[] seal(Charter charter) throws IOException {
        // The versions come from the processor. Older ones, of the host's choosing, could have keys that have leaked.
        byte[] report = hardware.report();
        byte[] recipe = new Buffer()
                .raw(report, REPORT_ISVSVN_AT, SVN_BYTES)
                .raw(report, REPORT_CPUSVN_AT, CPUSVN_BYTES)
                .raw(report, REPORT_CONFIGSVN_AT, SVN_BYTES)
                .raw(Keys.random(random, KEY_ID_BYTES))
                .toArray();
        return new Buffer()
                .raw(HEADER)
                .raw(recipe)
                .raw(OneUseCipher.encrypt(key(recipe), charter.revealBytes()))
                .toArray();
    }

    Charter unseal(byte[] sealed) throws IOException {
        var in = new Reader(sealed);
        if (!Arrays.equals(in.raw(HEADER.length), HEADER)) {
            throw new MalformedException("that is no sealed secret of this release");
        }
        return Charter.parse(OneUseCipher.decrypt(key(in.raw(RECIPE_BYTES)), in.raw(in.remaining())));
    }

    /** The host picks the recipe when it unseals, but never the key's name, policy or masks. */
    private byte[] key(byte[] recipe) throws IOException {
        var in = new Reader(recipe);
        ByteBuffer request = ByteBuffer.allocate(Hardware.KEY_REQUEST_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        request.putShort(SEAL_KEY)
                .putShort(MRENCLAVE_AND_MRSIGNER)
                .put(in.raw(SVN_BYTES))
                .putShort((short) 0);
        request.put(in.raw(CPUSVN_BYTES)).putLong(FLAGS_MASK).putLong(0);
        byte[] configSvn = in.raw(SVN_BYTES);
        request.put(in.raw(KEY_ID_BYTES)).putInt(MISC_MASK).put(configSvn);
        return Keys.derive(hardware.key(request.array()), recipe, "sealing");
    }
}
