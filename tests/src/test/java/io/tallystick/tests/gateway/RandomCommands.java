package io.tallystick.tests.gateway;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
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

    /** A draw asks for all the members or none, so that its reply is certain. */
    private static final List<String> CONTAINER_SHAPES = List.of("""
            LPUSH l m,RPUSH l m m m,LPUSH l m m m m,RPUSH l M,LPUSHX l m,RPUSHX l m m,LPOP l,RPOP l,LPOP l i,RPOP l i,\
            LPOP l i i,LLEN l,LINDEX l i,LRANGE l i i,LRANGE l 0 -1,LSET l i m,LINSERT l BEFORE m m,LINSERT l after m m,\
            LINSERT l bad m m,LREM l i m,LTRIM l i i,LPOS l m,LPOS l m RANK i,LPOS l m RANK i COUNT i,\
            LPOS l m COUNT i MAXLEN i,LPOS l m RANK,RPOPLPUSH l l,LMOVE l l e e,LMPOP 2 l l e,LMPOP 1 l e COUNT i,LMPOP i l e,\
            SADD u m,SADD u m m m m,SADD u M,SREM u m m,SCARD u,SISMEMBER u m,SMISMEMBER u m m,SMEMBERS u,SMOVE u u m,\
            SPOP u q,SPOP u 1 1,SRANDMEMBER u Q,SINTER u u,SUNION u u u,SDIFF u u,SINTERSTORE u u u,SUNIONSTORE u u u,\
            SDIFFSTORE u u u,SINTERCARD 2 u u,SINTERCARD i u u LIMIT i,SSCAN u 0 COUNT 5000,SSCAN u 0 MATCH p COUNT 5000,\
            ZADD z r m,ZADD z r m r m r m,ZADD z Z,ZADD z O r m,ZADD z O O r m r m,ZADD z O INCR r m,ZADD z r m r,\
            ZINCRBY z r m,ZREM z m m,ZCARD z,ZSCORE z m,ZMSCORE z m m,ZRANK z m,ZREVRANK z m,ZCOUNT z b b,ZRANGE z i i,\
            ZRANGE z 0 -1 WITHSCORES,ZRANGE z i i R,ZRANGE z b b BYSCORE R,ZRANGE z b b BYSCORE R R,ZREVRANGE z i i R,\
            ZRANGEBYSCORE z b b R,ZREVRANGEBYSCORE z b b R,ZRANGESTORE z z i i,ZRANGESTORE z z b b BYSCORE R,\
            ZREMRANGEBYRANK z i i,ZREMRANGEBYSCORE z b b,ZPOPMIN z,ZPOPMAX z,ZPOPMIN z i,ZPOPMAX z i,ZMPOP 2 z z MIN,\
            ZMPOP i z MAX COUNT i,ZRANDMEMBER z Q,ZSCAN z 0 COUNT 5000,ZUNION 2 z z WITHSCORES,ZINTER 2 z u G WITHSCORES,\
            ZDIFF 2 z z WITHSCORES,ZDIFF 1 z G,ZUNIONSTORE z 2 z u G,ZINTERSTORE z 2 z z G G,ZDIFFSTORE z i z z,\
            ZINTERCARD 2 z z LIMIT i,ZADD y 0 m 0 m 0 m,ZLEXCOUNT y B B,ZRANGEBYLEX y B B R,ZREVRANGEBYLEX y B B,\
            ZRANGE y B B BYLEX R,ZREMRANGEBYLEX y B B,HRANDFIELD k Q,COPY k k,COPY l l REPLACE,COPY z k DB D REPLACE,\
            COPY u u DB D,COPY k k bad,MOVE k D,MOVE z D,RENAME l k,TYPE z,EXPIREAT l a,TTL l,OBJECT REFCOUNT y,\
            BLPOP l l w,BRPOP l w,BLMOVE l l e e w,BRPOPLPUSH l l w,BLMPOP w 2 l l e COUNT i,BZPOPMIN z z w,\
            BZPOPMAX z w,BZMPOP w 1 z MAX,XADD X I m m,XADD X I m m m m,XADD X I M,XADD X T I m m,XADD X NOMKSTREAM I m m,XADD X I m m m,XLEN X,\
            XRANGE X J J,XRANGE X - + COUNT i,XREVRANGE X J J COUNT i,XDEL X J J,XTRIM X T,XTRIM X T T,XSETID X J,\
            XSETID X 900 ENTRIESADDED i MAXDELETEDID J,XREAD STREAMS X J,XREAD COUNT i BLOCK 2 STREAMS X X 0 J,\
            XREAD STREAMS X X $,COPY X X REPLACE,DEL X,PUBLISH k v,EVAL S 1 k v,EVAL S 2 l z m,EVAL S i k,SELECT D,\
            SORT l,SORT l ALPHA DESC STORE l,SORT u BY nosort LIMIT i i STORE l,SORT z BY nosort DESC LIMIT i i GET # GET *,\
            SORT l BY * GET *->f1 GET #,SORT_RO u BY *->f1 DESC,SORT_RO l BY nosort LIMIT i i,SORT_RO l STORE l,SORT k LIMIT i""".split(",", -1));

    private static final List<String> OUTSIDE_MULTI =
            choices("KEYS p|DBSIZE|SCAN 0 COUNT 5000|SCAN 0 MATCH p COUNT 5000"
                    + "|SCAN 0 COUNT 5000 TYPE hash|SCAN 0 COUNT|WATCH k|WATCH k k|WATCH k|UNWATCH|EXEC|DISCARD");

    private final Random random;
    private final String tag;
    private final List<String> keys;
    private int newestId = 1;

    /** If {@code tagged}, every key has one tag, so that no command spans shards. */
    RandomCommands(long seed, boolean tagged) {
        random = new Random(seed);
        tag = tagged ? "{" + seed + "}" : "";
        keys = Stream.of("", "a", "b", "ab", "\0\377\r\n", "[x]", "}{")
                .map(key -> tag + key)
                .toList();
    }

    /** A command, or a whole transaction. */
    List<List<String>> next() {
        int roll = random.nextInt(1000);
        if (roll < 3) {
            return List.of(List.of(roll == 0 ? "FLUSHALL" : "FLUSHDB"));
        }
        if (roll < 900) {
            return List.of(fill(pick(roll < 100 ? OUTSIDE_MULTI : shapes())));
        }
        var commands = new ArrayList<>(List.of(List.of("MULTI")));
        for (int left = random.nextInt(6); left > 0; left--) {
            commands.add(fill(pick(random.nextInt(20) == 0 ? List.of("MULTI", "WATCH k", "UNWATCH") : shapes())));
        }
        commands.add(List.of(random.nextInt(8) == 0 ? "DISCARD" : "EXEC"));
        return commands;
    }

    private List<String> shapes() {
        return random.nextInt(3) == 0 ? SHAPES : CONTAINER_SHAPES;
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
            default -> containerArgument(word);
        };
    }

    private List<String> containerArgument(String word) {
        return switch (word) {
            // Each type has keys of its own, or most commands would find the wrong type.
            case "l", "u", "z", "X" -> List.of(random.nextInt(12) == 0 ? pick(keys) : tag + word + random.nextInt(2));
            case "y" -> List.of(tag + "equal scores");
            case "m" -> oneOf("", "a", "a\0", "b", "c", "f1", "7", "\377\n");
            case "M" -> many(member -> Stream.of(member));
            case "Z" -> many(member -> Stream.of("" + random.nextInt(9), member));
            case "i" -> oneOf("0", "0", "1", "1", "2", "3", "-1", "-1", "-2", "-4", "90", "-90", "5000", "-5000", "x");
            case "q" -> oneOf("0", "100000", "-1", "x");
            case "Q" -> oneOf("0", "100000", "x");
            case "e" -> oneOf("LEFT", "left", "RIGHT", "right", "up");
            case "r" ->
                oneOf("0", "1", "1", "2", "-3", "0.1", "2.5e-7", "1e30", "1e300", "inf", "-inf", "nan", "1e999");
            case "b" -> oneOf("-inf", "-inf", "+inf", "+inf", "0", "(0", "1", "(1", "0.1", "5", "(inf", "-3", "x");
            case "B" -> oneOf("-", "-", "+", "+", "[a", "(a", "[b", "(c", "[", "(", "a");
            case "D" -> oneOf("0", "0", "0", "1", "15", "16");
            case "S" ->
                oneOf(
                        "return {KEYS[1], ARGV[1], redis.pcall('incr', KEYS[1] or 'a')}",
                        "redis.pcall('rpush', KEYS[1] or 'a', 1.5) return redis.pcall('lrange', KEYS[1] or 'a', -2, -1)",
                        "return redis.call('zrange', KEYS[2] or 'z0', 0, 1, 'withscores')");
            case "w" -> oneOf("0.002", "0.002", "0.002", "-1", "x");
            case "I" ->
                oneOf(random.nextInt(++newestId) + "-*", newestId + "-*", newestId + "-1", "" + newestId, "0-0", "1-x");
            case "J" ->
                oneOf(
                        "-",
                        "+",
                        "$",
                        "0",
                        "(0-0",
                        random.nextInt(newestId) + "-1",
                        "" + random.nextInt(newestId),
                        "(" + newestId);
            case "T" -> fill(pick(choices("MAXLEN i|MAXLEN = 3|MINID J|LIMIT i")));
            case "O" -> oneOf("NX", "XX", "GT", "lt", "CH", "CH");
            case "R" -> fill(pick(choices("REV|WITHSCORES|WITHSCORES|LIMIT i i|LIMIT i i|LIMIT 1")));
            case "G" -> fill(pick(choices("WEIGHTS 2 0.5|WEIGHTS 1 r|AGGREGATE MIN|AGGREGATE max|AGGREGATE bad")));
            default -> List.of(word);
        };
    }

    /** The arguments for enough members to fill several nodes. */
    private List<String> many(Function<String, Stream<String>> arguments) {
        return Stream.generate(() -> "f" + random.nextInt(400) + "-".repeat(60))
                .limit(150)
                .flatMap(arguments)
                .toList();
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
