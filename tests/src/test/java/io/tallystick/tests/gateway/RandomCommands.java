package io.tallystick.tests.gateway;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Redis commands, good and bad, on a few keys. No expiry falls near the present, so the two clocks cannot disagree. */
final class RandomCommands {
    private static final List<String> NUMBERS = choices("0|1|-1|2|7|-3|100|9223372036854775807|-9223372036854775808"
            + "|9223372036854775806|9223372036854775808|007|+1| 1|-0|1.5|");
    private static final List<String> FLOATS =
            choices("0.1|10.5|-2.25|5.0e3|1e-5|3|.5|1.|123456789.123456789|1e30|1e|nan|inf|1e5000| 1|");
    private static final List<String> TEXTS = List.of("", "x", "hello world", "\r\n", "\0\377\200", "long".repeat(40));

    /** Letters stand for arguments: see {@link #argument}. */
    private static final List<String> SHAPES = List.of("""
            GET k,GET k,STRLEN k,GETRANGE k n n,SETRANGE k s v,MGET k k k,SET k v,SET k v,SET k v o,SET k v o o,SET k v o o o,\
            SETNX k v,SETEX k t v,PSETEX k t v,GETSET k v,GETDEL k,GETEX k,GETEX k o,GETEX k o o,MSET k v k v,MSET k v k,\
            MSETNX k v k v,APPEND k v,INCR k,DECR k,INCRBY k n,DECRBY k n,INCRBYFLOAT k d,SET k d,HSET k f v,HSET k f v f v,\
            HSET k f v f,HSET k F,HMSET k f v f v,HSETNX k f v,HGET k f,HMGET k f f f,HGETALL k,HDEL k f f,HEXISTS k f,HLEN k,\
            HKEYS k,HVALS k,HSTRLEN k f,HINCRBY k f n,HINCRBYFLOAT k f d,HSCAN k 0 COUNT 5000,HSCAN k 0 MATCH p COUNT 5000,\
            HSCAN k bad,HSCAN k 0 COUNT 0,DEL k,UNLINK k k,EXISTS k k k,TYPE k,RENAME k k,RENAMENX k k,EXPIRE k t,\
            PEXPIRE k t,EXPIREAT k a,PEXPIREAT k A,EXPIREAT k a c,PEXPIREAT k A c c,TTL k,PTTL k,PERSIST k,PING,PING v,ECHO v,\
            SELECT 0,SELECT bad,GET,get k k,CLIENT SETNAME v,CLIENT GETNAME,NOSUCH v""".split(",", -1));

    private static final List<String> OUTSIDE_MULTI =
            choices("KEYS p|DBSIZE|SCAN 0 COUNT 5000|SCAN 0 MATCH p COUNT 5000"
                    + "|SCAN 0 COUNT 5000 TYPE hash|SCAN 0 COUNT|WATCH k|WATCH k k|WATCH k|UNWATCH|EXEC|DISCARD");

    private final Random random;
    private final List<String> keys;

    /** If {@code tagged}, every key has one tag, so that no command spans shards. */
    RandomCommands(long seed, boolean tagged) {
        random = new Random(seed);
        keys = Stream.of("", "a", "b", "ab", "\0\377\r\n", "[x]", "}{")
                .map(key -> tagged ? "{" + seed + "}" + key : key)
                .toList();
    }

    /** A command, or a whole transaction. */
    List<List<String>> next() {
        int roll = random.nextInt(1000);
        if (roll < 3) {
            return List.of(List.of("FLUSHDB"));
        }
        if (roll < 900) {
            return List.of(fill(pick(roll < 100 ? OUTSIDE_MULTI : SHAPES)));
        }
        var commands = new ArrayList<>(List.of(List.of("MULTI")));
        for (int left = random.nextInt(6); left > 0; left--) {
            commands.add(fill(pick(random.nextInt(20) == 0 ? List.of("MULTI", "WATCH k", "UNWATCH") : SHAPES)));
        }
        commands.add(List.of(random.nextInt(8) == 0 ? "DISCARD" : "EXEC"));
        return commands;
    }

    private List<String> fill(String shape) {
        return Stream.of(shape.split(" ", -1))
                .flatMap(word -> argument(word).stream())
                .toList();
    }

    private List<String> argument(String word) {
        return switch (word) {
            case "k" -> List.of(pick(keys));
            case "v" -> List.of(pick(random.nextBoolean() ? TEXTS : NUMBERS));
            case "n" -> List.of(pick(NUMBERS));
            case "d" -> List.of(pick(FLOATS));
            case "s" -> oneOf("0", "3", "200", "-1", "x", "9999999999");
            case "f" -> oneOf("", "f1", "f2", "f3", "\377\n");
            case "F" ->
                IntStream.range(0, 2 * (120 + random.nextInt(20)))
                        .mapToObj(i -> "f" + i / 2)
                        .toList();
            case "p" -> oneOf("*", "*a*", "?", "*[a-b]", "*[^a]", "*\\[x\\]", "f1*", "f[0-2]?", "*[b-a]*b");
            case "c" -> oneOf("NX", "xx", "GT", "LT", "bad");
            case "t" -> oneOf("1000000", "5000000", "0", "-5", "x", "9223372036854775807");
            case "a" -> oneOf("4000000000", "4100000000", "0", "-1", "9223372036854775807");
            case "A" -> oneOf("4000000000000", "4100000000499", "0", "-1");
            case "o" -> fill(pick(choices("NX|XX|get|KEEPTTL|PERSIST|EX t|px t|EXAT a|PXAT A|EX|bad")));
            default -> List.of(word);
        };
    }

    /** The texts between the bars. Empty ones and spaces count. */
    private static List<String> choices(String texts) {
        return List.of(texts.split("\\|", -1));
    }

    /** One argument, which is one of these words. */
    private List<String> oneOf(String... words) {
        return List.of(pick(List.of(words)));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
