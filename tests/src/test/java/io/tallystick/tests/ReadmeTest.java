package io.tallystick.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.runner.NodeOptions;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README's first screen and the manual's ledger, word for word, for a user whose home is empty. */
class ReadmeTest {
    @TempDir
    Path user;

    @Test
    @Tag("long")
    void commandsAndExampleDoWhatItSays() throws Exception {
        Path lib = Prerequisites.packagedLibraries();
        Prerequisites.freePort(NodeOptions.DEFAULT_PORT);
        Files.createSymbolicLink(user.resolve("bin"), Prerequisites.ROOT.resolve("bin"));
        // The demo is run by .ci/tarball, and Maven is what runs this test.
        List<String> commands = block("sh")
                .lines()
                .filter(line -> line.startsWith("bin/tally ") && !line.startsWith("bin/tally demo"))
                .toList();
        try (JavaProcess server = JavaProcess.of(user, List.of(shell("exec " + commands.get(0))))
                .awaitOutput("ready on 127.0.0.1:7420")) {
            assertThat(succeed("set -e\n" + String.join("\n", commands.subList(1, commands.size()))))
                    .startsWith("100\n70\nvalid read\n");

            succeed("bin/tally delete alice");
            Path source = Files.writeString(user.resolve("Example.java"), """
                    import io.tallystick.client.*;
                    import java.nio.file.Path;
                    class Example { public static void main(String[] arguments) throws Exception {
                    %s}}
                    """.formatted(block("java")));
            try (var example = new JavaProcess(user, List.of(), lib + "/*", "-Duser.home=" + user, source.toString())) {
                assertThat(example.awaitExit()).as(example.output()).isZero();
                assertThat(example.output()).isEqualTo("100\n");
            }
            assertThat(server.terminate()).isZero();
            assertThat(server.output().lines())
                    .as("a quiet log")
                    .satisfiesExactly(
                            line -> assertThat(line).contains("a new, empty one has been made"),
                            line -> assertThat(line).startsWith("ready"));
        }
    }

    @Test
    @Tag("long")
    void theDoubleEntryLedgerPrintsWhatTheManualShows() throws Exception {
        Path lib = Prerequisites.packagedLibraries();
        String manual = Files.readString(Prerequisites.ROOT.resolve("docs/ledger.md"));
        String section = manual.substring(manual.indexOf("## A double-entry ledger"));
        Files.writeString(user.resolve("Books.java"), block(section, "java"));
        String setUp =
                "set -e\nLIB='" + lib + "'\nPATH=\"" + Prerequisites.ROOT.resolve("bin") + ":$JAVA_HOME/bin:$PATH\"\n";
        try (JavaProcess server = JavaProcess.of(user, List.of(shell(setUp + "exec tally serve --port 0 --shards 4")))
                .awaitOutput("ready on")) {
            assertThat(succeed(setUp + "exec 2>messages\n" + block(section, "sh")))
                    .isEqualTo(block(section, "text"));
            assertThat(server.terminate()).isZero();
        }
    }

    @Test
    void everyLinkInTheManualLeadsSomewhere() throws IOException {
        var pages = new ArrayList<>(List.of(Prerequisites.ROOT.resolve("README.md")));
        try (Stream<Path> docs = Files.list(Prerequisites.ROOT.resolve("docs"))) {
            docs.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
        }
        for (Path page : pages) {
            Matcher link = Pattern.compile("]\\((?!https:)([^)#]*)#?([^)]*)\\)").matcher(Files.readString(page));
            while (link.find()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as(page + link.group()).exists();
                if (!link.group(2).isEmpty()) {
                    assertThat(anchorsIn(target)).as(page + link.group()).contains(link.group(2));
                }
            }
        }
    }

    private static Stream<String> anchorsIn(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9 -]", ""))
                .map(words -> words.strip().replace(' ', '-'));
    }

    private static String block(String language) throws IOException {
        return block(Files.readString(Prerequisites.ROOT.resolve("README.md")), language);
    }

    private static String block(String page, String language) {
        return page.replaceFirst("(?s).*?```" + language + "\n(.*?)```.*", "$1");
    }

    private String succeed(String script) throws IOException, InterruptedException {
        return Programs.succeed(user, shell(script));
    }

    private String[] shell(String script) {
        String javaHome = "JAVA_HOME=" + System.getProperty("java.home");
        return new String[] {"env", "HOME=" + user, "TALLY_HOME=", javaHome, "sh", "-c", "cd\n" + script};
    }
}
