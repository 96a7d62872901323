package io.tallystick.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The jars of the released client, and users' programs that are compiled against them. */
public final class ReleasedClient {
    private ReleasedClient() {}

    public static String classPath() throws IOException {
        try (Stream<Path> jars = Files.list(Prerequisites.release().resolve("cli/target/lib"))) {
            return jars.filter(jar -> jar.getFileName()
                            .toString()
                            .matches("(tallystick-(client|protocol)|netty-.*|bcprov-.*|jackson-core|jspecify)\\.jar"))
                    .map(Path::toString)
                    .collect(Collectors.joining(":"));
        }
    }

    /** Compiles one of {@code src/test/programs}. */
    public static void compile(String program, Path classes) throws IOException {
        String source = Prerequisites.ROOT
                .resolve("tests/src/test/programs/" + program + ".java")
                .toString();
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", classPath(), "-d", classes.toString(), source))
                .isZero();
    }
}
