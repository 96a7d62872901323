package io.tallystick.tests;

import static java.util.stream.Collectors.joining;

import io.tallystick.node.home.Home;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Prerequisites;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** The real launcher in the tarball's layout, with one jar that only points to the classes under test. */
final class Installation {
    private final Path root;

    Installation(Path directory) throws IOException {
        root = directory.resolve("installed");
        Files.createDirectories(root.resolve("bin"));
        Files.createDirectories(root.resolve("lib"));
        for (String file : List.of("bin/tally", "bin/server.options")) {
            Files.copy(Prerequisites.ROOT.resolve(file), root.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
        }
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toUri().toString())
                .collect(joining(" "));
        var manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, classPath);
        new JarOutputStream(Files.newOutputStream(root.resolve("lib/tally.jar")), manifest).close();
    }

    List<String> command(String javaOptions, Home home, String... arguments) {
        String javaHome = System.getProperty("java.home");
        var command = new ArrayList<>(List.of("env", "JAVA_HOME=" + javaHome, "TALLY_JAVA_OPTS=" + javaOptions));
        command.addAll(List.of(root + "/bin/tally", "--home", home.root().toString()));
        command.addAll(List.of(arguments));
        return command;
    }

    JavaProcess start(String javaOptions, Home home, String... arguments) throws IOException {
        return JavaProcess.of(root, command(javaOptions, home, arguments));
    }
}
