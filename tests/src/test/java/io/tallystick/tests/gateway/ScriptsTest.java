package io.tallystick.tests.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.RedisServer;
import io.tallystick.tests.support.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Lua scripts: their results, their atomicity and their limits. */
@Tag("long")
@Tag("parallel")
class ScriptsTest {
    /** One script on each line. */
    private static final String SCRIPTS = """
            return {1, 2.9, -2.9, 'a', true, false, 'after false', {1, {2}}, nil, 'lost'}
            return {ok = 'fine'}
            return {err = 'CODE bad'}
            return redis.error_reply('MINE went wrong')
            return redis.status_reply('DONE')
            return {KEYS[1], ARGV[1], #ARGV, redis.sha1hex(''), _VERSION}
            redis.call('set', 'n', 0.1 + 0.2) return redis.call('get', 'n')
            redis.call('set', 'n', 1700000000123) return {redis.call('incr', 'n'), redis.call('get', 'absent') == false}
            redis.call('set', 'kept', 1) return redis.call('lpush', 'kept', 1)
            return redis.call('get', 'kept')
            return redis.pcall('lpush', 'kept', 1)
            return {pcall(redis.call, 'incr', 'kept', 2)}
            return redis.call('nosuch')
            return redis.call('get', {})
            return redis.call('multi')
            return redis.call('eval', 'return 1', 0)
            redis.call('select', 2) redis.call('set', 'elsewhere', 1) return redis.call('ping')
            return {redis.call('exists', 'elsewhere'), #redis.call('time')}
            redis.call('zadd', 'z', 1.5, 'a') return {redis.call('zscore', 'z', 'a'), redis.call('zpopmin', 'z', 1)}
            for i = 1, 3000 do redis.call('rpush', 'long', i) end return redis.call('lrange', 'long', 1500, 1502)
            error('mine')
            error({err = 'OWN code'})
            assert(false, 'asserted')
            return {pcall(error, 'plain', 0)}
            return {xpcall(function() error({7}) end, function(e) return e[1] end)}
            x = 1
            return undefined
            return {tostring(1e15), tostring(1700000000.123456), 1 / 3 .. '', 2 ^ 53 .. '', tostring(nil), 10 / 2 .. '', tostring(1 / 0)}
            return {tonumber('0x1F'), tonumber(' 12 '), tonumber('1e2'), tonumber('z', 36), tonumber('1x') == nil, '10' + 5, -7 % 3}
            return {tostring(2 ^ 0.5), tostring(1.5 ^ 2), tostring(10 ^ -3), tostring(5.5 % 2), tostring('1700000000.25' + 0)}
            return {math.floor(-1.5), math.ceil(1.2), math.max(1, 9, 3), math.fmod(-7, 3), math.pow(2, 10), math.modf(3.7)}
            return {bit.band(255, 15, 7), bit.bxor(1, 3), bit.lshift(1, 31), bit.rshift(-1, 28), bit.tohex(255, 4), bit.bnot(0)}
            return string.format('%5d|%-5s|%05.1f|%x|%#X|%e|%g|%.3s|%q|%%|%+d|%c', 42, 'ab', 2.25, 255, 255, 1234.5, 1e20, 'abcdef', 'a"b', 1, 65)
            return {('Hello'):upper(), ('Hello'):sub(-3), ('Hello'):sub(2, 100), ('ab'):rep(2), ('abc'):reverse(), ('abc'):byte(1, -1)}
            return {string.find('a.b', '.', 1, true), string.find('key:12', '(%a+):(%d+)')}
            return {string.match('  trim  ', '^%s*(.-)%s*$'), string.match('f(a(b))c', '%b()'), string.match('abab', '(ab)%1()')}
            return {string.match('x-9]', '[%d%]-]+'), string.match('THE end', '%f[%l]%a+'), string.match('ab', '[^a]?$')}
            local t = {} for k, v in string.gmatch('a=1, b=2', '(%w+)=(%w+)') do t[#t + 1] = v .. k end return t
            return {(('abc'):gsub('', '-')), (('a b'):gsub('%w', '<%0%%>')), (('a b'):gsub('%w', {a = 1})), ('aaa'):gsub('a', string.upper, 2)}
            local t = {3, 1, 2} table.insert(t, 1, 9) table.sort(t, function(a, b) return a > b end) return {table.remove(t, 2), table.concat(t, ',')}
            local function count(...) return select('#', ...) end return {count(unpack({1, 2, 3})), table.getn({1}), unpack({1, 2, 3}, 2)}
            local t = setmetatable({}, {__index = function(_, k) return k .. '!' end}) return {t.a, rawget(t, 'a') == nil}
            local made = {} for i = 1, 3 do made[i] = function() return i end end return {made[1](), made[3]()}
            local a, b, c = unpack({1, nil, 3}) return {c, #{1, 2, nil, 4}, #{nil, nil, 3}, #{1, nil, 3, nil}, #{nil}, #{1, nil, 3, nil, 5, nil}}
            local function failed() return nil, 'why' end local function all(...) return #{...} end return {select(2, unpack({failed()})), all(nil, 2, nil, 4, 5)}
            local t = {1, 2, 3, 4} t[2] = nil local u = {} for i = 1, 7 do u[i] = i end u[3] = nil t[5] = 5 return {#t, #u, table.maxn({[9] = 1, x = 2})}
            local t, lengths = {1, 2, 3}, 0 for i = 1, 300 do t[#t + 1] = i end while #t > 0 do lengths = lengths + #t table.remove(t) end return lengths
            local given = nil local t = given or {} local u = cjson.decode('[1]') or {} table.insert(t, 5) return {t, u, math.mod(7, 4), ('ab'):gfind('b')()}
            redis.call('mset', 'k:1', 1, 'k:2', 2, 'k:3', 3) return redis.call('del', 'k:3')
            redis.call('set', 'k:4', 4) redis.call('del', 'k:1') local found = redis.call('keys', 'k:*') table.sort(found) return found
            local at, n = '0', 0 repeat local page = redis.call('scan', at, 'match', 'k:*', 'count', 2) at = page[1] n = n + #page[2] until at == '0' return n
            local t = {[4] = 'd', 'a', 'b', 'c'} return {t[4], #t, #{1, 2, [3] = 3, [6] = 6, [12] = 12}}
            local t, order = {x = 0, y = 0, z = 0, 1, 2, unpack({3, 4, 5})}, '' for k, v in pairs(t) do order = order .. v end return order
            return 1 > ARGV[1]
            return {pcall(function() return nil <= 2 end)}
            return redis.nosuch(1, 2)
            local x = ('a'):nosuch(math.floor(1)) return x
            redis.set_repl(redis.REPL_ALL) return {{double = 1.5}, {map = {a = {1}}}, {set = {a = true}}, redis.REDIS_VERSION_NUM >= 0x70000}
            return cjson.encode({1, 'a/b\\n\\1', true, {}, {k = cjson.null}, 1.5, 1e100})
            local v = cjson.decode('{"a": [1, 2.5e1, null], "b": "\\\\u00e9\\\\ud83d\\\\ude00\\\\t"}') return {v.a[2], v.a[3] == cjson.null, v.b}
            return {(pcall(cjson.decode, '{"a":}')) or 0, (pcall(cjson.encode, {[1000] = 1})) or 0, (pcall(cjson.encode, 0 / 0)) or 0}
            """;

    @TempDir
    Path directory;

    @AutoClose
    private Front front;

    private Resp client;

    @BeforeEach
    void start() throws IOException {
        front = new Front(directory, 4, Front.Secrecy.PLAIN);
        client = front.connect(front.gateway(Mode.ONLINE));
    }

    private String eval(String script) throws IOException {
        return client.call("EVAL", script, "0").toString();
    }

    @Test
    void scriptsGiveTheSameRepliesAsInRedis() throws Exception {
        String sha1 = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";
        var commands = new ArrayList<List<String>>();
        SCRIPTS.lines().forEach(script -> commands.add(List.of("EVAL", script, "1", "key", "\377\0", "")));
        commands.add(List.of("EVAL_RO", "return redis.call('del', 'n')", "0"));
        commands.add(List.of("EVAL", "#!lua flags=no-writes\nreturn redis.call('del', 'n')", "0"));
        commands.add(List.of("SCRIPT", "LOAD", "return 1"));
        Stream.of("EVALSHA # 0", "SCRIPT EXISTS # 0", "MULTI", "EVALSHA # 0", "EXEC", "SCRIPT FLUSH", "EVALSHA # 0")
                .forEach(line -> commands.add(List.of(line.replace("#", sha1).split(" ", -1))));
        try (var redis = new RedisServer(directory)) {
            Resp theirs = front.connect(redis.port());
            theirs.call("AUTH", RedisServer.PASSWORD);
            List<Object> wanted = theirs.pipeline(commands);
            List<Object> got = client.pipeline(commands);
            assertThat(IntStream.range(0, commands.size())
                            .filter(i -> !got.get(i).equals(wanted.get(i)))
                            .mapToObj(i -> commands.get(i) + " gave " + got.get(i) + " and not " + wanted.get(i)))
                    .isEmpty();
        }
    }

    @Test
    void mistakesInAScriptAreNamed() throws IOException {
        assertThat(eval("return math.floor(nil)")).contains("to 'floor' (number expected, got nil)");
        assertThat(eval("return (")).endsWith("unexpected symbol");
        assertThat(eval("return redis.call('dbsize')")).contains("send 'dbsize' on its own");
        assertThat(eval("for i = 1, 1001 do redis.call('get', i) end")).contains("name those in KEYS");
        assertThat(eval("local s = '' for i = 1, 1e5 do s = s .. 'item' end")).contains("table.concat");
    }

    @Test
    void scriptIsAtomicAcrossGatewaysAndShards() throws IOException {
        String script = """
                local n = tonumber(redis.call('get', KEYS[1]) or 0)
                for i = 1, 4 do assert(tonumber(redis.call('get', 'copy' .. i) or 0) == n) redis.call('set', 'copy' .. i, n + 1) end
                redis.call('set', KEYS[1], n + 1)
                return n""";
        Resp other = front.connect(front.gateway(Mode.DEFERRED));
        var seen = new ArrayList<>();
        for (int i = 0; i < 25; i++) {
            other.send(Resp.encode(List.of("EVAL", script, "1", "n")));
            seen.add(client.call("EVAL", script, "1", "n"));
            seen.add(other.read());
        }
        assertThat(seen)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 50).mapToObj(n -> ":" + n).toList());
    }

    @Test
    void scriptPastALimitIsStoppedWithNothingChanged() throws IOException {
        Map<String, String> limits = Map.of(
                "while true do pcall(function() while true do end end) end", "steps",
                "string.find(('a'):rep(60), ('a*'):rep(30) .. 'b')", "steps",
                "local s = 'x' while true do s = s .. s end", "MiB",
                "pcall(string.rep, 'x', 2 ^ 40)", "MiB",
                "local t = {} for i = 1, 1e9 do t[i] = {} end", "MiB",
                "local t = {('x'):rep(1e5)} for i = 1, 60 do t = {t, t} end cjson.encode(t)", "MiB",
                "local t = {} for i = 1, 60 do t = {t, t} end return t", "MiB",
                "local function f() return 1 + f() end f()", "nested calls",
                "local t = {} t[1] = t return t", "levels");
        for (Map.Entry<String, String> limit : limits.entrySet()) {
            assertThat(eval("redis.call('set', 'mark', 1) " + limit.getKey()))
                    .as(limit.getKey())
                    .startsWith("-ERR the script was stopped")
                    .contains(limit.getValue());
        }
        assertThat(client.call("DBSIZE")).isEqualTo(":0");
    }

    /** LuaJ looks for the end of a list in strides of the table's size. With these keys it would go round, or end below zero. */
    @Test
    void lengthOfASparseTableIsABorder() throws IOException {
        String script = """
                local t = %s
                for i = 1, 4e4 do rawset(t, -2 * i, 1) end
                for k = 1, 32767 do rawset(t, (1 + k * (2 ^ 17 + %d) + 2 ^ 31) %% 2 ^ 32 - 2 ^ 31, 1) end
                rawset(t, 1, 1)
                return #t""";
        assertThat(eval(script.formatted("{}", 0))).isEqualTo(":1");
        for (String table : List.of("ARGV", "math", "redis", "_G")) {
            assertThat(eval(script.formatted(table, 1))).as(table).isEqualTo(":1");
        }
        assertThat(eval("local t = {} for i = 30, 0, -1 do t[2 ^ i] = 1 end return #t"))
                .isEqualTo(":2");
    }

    @Test
    void replyOfManyEmptiedTablesIsStoppedInTime() throws IOException {
        String script = """
                local t = {} for i = 1, 3e5 do t[i] = 1 end for i = 1, 3e5 do t[i] = nil end
                t = {set = t} for i = 1, 60 do t = {t, t} end return t""";
        assertThat(eval(script)).contains("10 seconds");
    }

    @Test
    void pagesOfLongKeysCountAsLoaded() throws IOException {
        eval("for i = 1, 2000 do redis.call('set', ('k'):rep(3990) .. i, '') end");
        assertThat(eval("for i = 1, 15 do redis.call('scan', 0, 'count', 3000 + i, 'match', 'none') end"))
                .contains("too much at once");
    }

    @Test
    void sortDoesNotCopyALongElementWithoutLimit() throws IOException {
        client.call("RPUSH", "list", "x".repeat(1_000_000));
        assertThat(client.call(("SORT list ALPHA" + " GET #".repeat(5000)).split(" ", -1)))
                .asString()
                .contains("too much at once");
    }

    @Test
    void busyScriptHoldsUpNoOtherConnection() throws IOException {
        Resp other = front.connect(client.socket.getPort());
        client.send(Resp.encode(List.of("EVAL", "while true do end", "0")).repeat(3));
        int answered = 0;
        while (client.socket.getInputStream().available() == 0) {
            assertThat(other.call("PING")).isEqualTo("+PONG");
            answered++;
        }
        assertThat(answered).isGreaterThan(10);
    }

    @Test
    void scriptReachesNothingOutsideItself() throws IOException {
        for (String name :
                "io os luajava require package dofile loadfile load loadstring debug coroutine print collectgarbage"
                        .split(" ", -1)) {
            assertThat(eval("return " + name)).contains("nonexistent global variable '" + name + "'");
        }
        assertThat(eval("\033Lua")).startsWith("-ERR Error compiling script");
        assertThat(eval("return " + "(".repeat(100_000))).startsWith("-ERR Error compiling script");
        assertThat(eval("return cjson.null.getClass")).isEqualTo("$-1");
        assertThat(eval("return {getmetatable(''), getmetatable(_G)}")).isEqualTo("[$-1, $-1]");
        assertThat(eval("string.rep = nil rawset(_G, 'left', 1) return 1")).isEqualTo(":1");
        assertThat(eval("return {string.rep('a', 2), rawget(_G, 'left')}")).isEqualTo("[$aa]");
    }
}
