package io.tallystick.tests.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Unmodified applications of Redis, with their default settings, on two gateways of four shards. */
@Tag("long")
@Tag("parallel")
class StockApplicationsTest {
    @TempDir
    Path directory;

    @AutoClose
    private Front front;

    @BeforeEach
    void start() throws IOException {
        front = new Front(directory, 4, Front.Secrecy.PLAIN);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    lock    | redis         | 20 False
                    limiter | flask_limiter | [200, 200, 200, 429] [200, 200, 200, 429] 200
                    django  | django        | [b'1', b'1', b'1'] {'renders': 1, 'user': {'name': 'Ada'}} None
                    rq      | rq            | [120, 5] True 0
                    celery  | celery        | 49 30 1 0
                    """)
    void applicationDoesItsJob(String name, String module, String result) throws Exception {
        String python = pythonWith(module);
        String output = Programs.succeed(
                directory,
                "env",
                "PYTHONDONTWRITEBYTECODE=1",
                "GATEWAY=redis://127.0.0.1:" + front.gateway(Mode.ONLINE),
                "OTHER_GATEWAY=redis://127.0.0.1:" + front.gateway(Mode.ONLINE),
                python,
                Prerequisites.ROOT
                        .resolve("tests/src/test/python/gateway/" + name + "_app.py")
                        .toString());
        assertThat(output).contains("result: " + result + "\n").doesNotContain("unknown command");
    }

    private String pythonWith(String module) throws Exception {
        String python = Prerequisites.redisPy();
        String probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))";
        try (var process = JavaProcess.of(directory, List.of(python, "-c", probe, module))) {
            Prerequisites.require(
                    process.awaitExit() == 0,
                    "needs " + module + " in REDIS_PY; install tests/requirements-gateway.txt");
        }
        return python;
    }

    /** It runs all its default tests, with fewer requests than its default of 100,000. */
    @Test
    void redisBenchmarkRunsToItsEnd() throws Exception {
        String requests = System.getProperty("tallystick.benchmarkRequests", "500");
        String port = "" + front.gateway(Mode.ONLINE);
        assertThat(Programs.succeed(directory, "redis-benchmark", "-p", port, "-n", requests, "--csv"))
                .contains("LPOP", "SPOP", "ZPOPMIN", "LRANGE_600", "MSET")
                .doesNotContainIgnoringCase("error")
                .doesNotContainIgnoringCase("warning");
    }
}
