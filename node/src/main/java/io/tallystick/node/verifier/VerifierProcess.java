package io.tallystick.node.verifier;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tallystick.enclave.process.Main;
import io.tallystick.node.home.Home;
import io.tallystick.node.lifecycle.Threads;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.enclave.Opening;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.ShardUnavailableException;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The trusted process as a child of the server. It is started again when it is next needed, and ends with this JVM. */
public final class VerifierProcess implements Closeable {
    private static final Pattern READY = Pattern.compile("ready on 127\\.0\\.0\\.1:([0-9]+)");

    private final Home home;
    private final long heapBytes;
    private @Nullable Process process;
    private Address address = new Address("127.0.0.1", 0);
    private boolean closed;

    VerifierProcess(Home home, long heapBytes) throws IOException {
        this.home = home;
        this.heapBytes = heapBytes;
        start();
    }

    /** The command that runs the trusted process, without its arguments. */
    public static List<String> command(long heapBytes) {
        // Without the launcher, as in the tests, the class path is wherever the process's three modules were loaded.
        String modules = Stream.of(Main.class, Opening.class, Ed25519.class)
                .map(part -> part.getProtectionDomain().getCodeSource().getLocation())
                .map(location -> Path.of(URI.create(location.toString())).toString())
                .collect(Collectors.joining(File.pathSeparator));
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heapBytes,
                "-Xms" + heapBytes,
                "-Xmn16m",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("tallystick.enclaveJar", modules),
                Main.class.getName());
    }

    private void start() throws IOException {
        var command = new ArrayList<>(command(heapBytes));
        command.addAll(List.of("--child", "--trust", home.trust().toString(), "--listen", "127.0.0.1:0"));
        Process started = new ProcessBuilder(command).redirectErrorStream(true).start();
        BufferedReader output = started.inputReader(UTF_8);
        String lastLine = "the verifier's process ended at once";
        for (String line; (line = output.readLine()) != null; lastLine = line.replaceFirst("^tally: ", "")) {
            Matcher ready = READY.matcher(line);
            if (ready.matches()) {
                process = started;
                address = new Address("127.0.0.1", Integer.parseInt(ready.group(1)));
                Threads.daemon("verifier-output", () -> forwardOutput(output)).start();
                DurableFiles.replace(home.verifierPidFile(), (started.pid() + "\n").getBytes(UTF_8), false);
                return;
            }
        }
        throw new IOException(lastLine);
    }

    private static void forwardOutput(BufferedReader output) {
        try {
            output.lines().forEach(System.err::println);
        } catch (UncheckedIOException ended) {
            // The process is gone.
        }
    }

    synchronized Address address() {
        try {
            if (!closed && !requireNonNull(process).isAlive()) {
                LoggerFactory.getLogger(VerifierProcess.class)
                        .warn("The verifier's process ended with {}, and is started again", process.exitValue());
                start();
            }
            return address;
        } catch (IOException e) {
            throw ShardUnavailableException.outage(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        Process running = requireNonNull(process);
        running.getOutputStream().close();
        running.onExit().completeOnTimeout(running, 5, TimeUnit.SECONDS).join();
        running.destroyForcibly().onExit().join();
        Files.deleteIfExists(home.verifierPidFile());
    }
}
