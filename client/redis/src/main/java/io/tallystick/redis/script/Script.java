package io.tallystick.redis.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Reply;
import io.tallystick.redis.wire.Request;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.luaj.vm2.Globals;
import org.luaj.vm2.LuaClosure;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Prototype;
import org.luaj.vm2.compiler.LuaC;

/** A compiled script. Any number of threads may run it at once. */
public final class Script {
    private static final Pattern SHEBANG = Pattern.compile("#!lua(?: flags=([a-z,-]*))? *(?=\n)");

    /** LuaJ names an unexpected keyword, or the end of the text, by a number of its own. */
    private static final Pattern TOKEN_NUMBER = Pattern.compile("(?<=unexpected symbol) \\d{3} \\(.\\)");

    /**
     * What one run is given.
     *
     * @param commands runs a command. Any exception from it but an {@link ErrorReply} ends the run, and is thrown on.
     * @param seed starts {@code math.random}
     */
    public record Call(List<String> keys, List<String> arguments, Function<Request, Reply> commands, long seed) {}

    private final String sha1;
    private final int length;
    private final boolean readOnly;
    private final Prototype code;

    /** Throws an {@link ErrorReply} unless the text is Lua's source. Compiled chunks are never loaded. */
    public Script(String source) {
        Matcher shebang = SHEBANG.matcher(source);
        boolean hasShebang = shebang.lookingAt();
        this.sha1 = sha1(source);
        this.length = source.length();
        this.readOnly = hasShebang && shebang.group().contains("no-writes");
        byte[] lua = source.substring(hasShebang ? shebang.end() : 0).getBytes(ISO_8859_1);
        try {
            this.code = LuaC.instance.compile(new ByteArrayInputStream(lua), "user_script");
        } catch (IOException | RuntimeException e) {
            throw new ErrorReply("ERR Error compiling script (new function): "
                    + TOKEN_NUMBER.matcher(String.valueOf(e.getMessage())).replaceFirst(""));
        }
    }

    public static String sha1(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(text.getBytes(ISO_8859_1)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-1", e);
        }
    }

    public String sha1() {
        return sha1;
    }

    public int length() {
        return length;
    }

    /** Whether its first line has the flag {@code no-writes}. */
    public boolean isReadOnly() {
        return readOnly;
    }

    /** Returns the script's reply, which is an error if the script failed. Throws an {@link ErrorReply} if it passed a limit. */
    public Reply run(Call call) {
        try (Meter meter = Meter.start()) {
            return run(Environment.create(call, meter), meter);
        } catch (Halt halt) {
            throw halt.reason;
        } catch (StackOverflowError e) {
            // The libraries can call each other with no Lua function in between for the meter to count.
            throw Halt.past("nested calls").reason;
        }
    }

    private Reply run(Globals globals, Meter meter) {
        try {
            return RedisLibrary.toReply(new LuaClosure(code, globals).call());
        } catch (RuntimeException e) {
            LuaValue error = BaseLibrary.valueOf(e);
            String text = error.istable() && error.rawget("err").isstring()
                    ? Values.text(error.rawget("err"))
                    : "ERR " + (error.isstring() ? Values.text(error) : error.typename());
            return Reply.error(text + " script: " + sha1 + ", on @user_script:" + meter.line() + ".");
        }
    }
}
