package io.tallystick.bench.load;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A contender in a JVM of its own, so that no other's code or garbage bears on it. It keeps its data between turns, which
 * lets contenders alternate every few seconds without loading again.
 */
public final class Worker<C extends Closeable> implements Closeable {
    public interface Factory<C> extends Serializable {
        C create() throws Exception;
    }

    public interface Task<C, R> extends Serializable {
        R run(C contender) throws Exception;
    }

    private final Process process;
    private final ObjectOutputStream requests;
    private final ObjectInputStream answers;

    /** With the JVM's own heap sizing. */
    public Worker(int heapMegabytes, Factory<C> factory) throws IOException {
        this(heapMegabytes, false, factory);
    }

    /**
     * Returns at once. The first {@link #call} waits for the factory.
     *
     * @param likeAServer whether to keep the options that hold a server's heap small, which could slow anything else
     */
    public Worker(int heapMegabytes, boolean likeAServer, Factory<C> factory) throws IOException {
        var command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.removeIf(option -> !likeAServer
                && option.matches("-Xms.*|-XX:(MaxNewSize|MaxTenuringThreshold|GCTimeRatio|M..HeapFreeRatio)=.*"));
        command.addAll(List.of(
                "-Xmx" + heapMegabytes + "m", "-cp", System.getProperty("java.class.path"), Worker.class.getName()));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        requests = new ObjectOutputStream(process.getOutputStream());
        send(factory);
        answers = new ObjectInputStream(process.getInputStream());
    }

    @SuppressWarnings({"unchecked", "BanSerializableRead"}) // The other end is this class, in a child process.
    public <R extends Serializable> R call(Task<C, R> task) throws IOException {
        send(task);
        try {
            return (R) answers.readObject();
        } catch (EOFException | ClassNotFoundException e) {
            throw new IOException("a contender has failed; see above", e);
        }
    }

    private void send(Serializable request) throws IOException {
        requests.writeObject(request);
        requests.flush();
    }

    @Override
    public void close() throws IOException {
        try {
            requests.close();
        } finally {
            process.onExit().join();
        }
    }

    @SuppressWarnings({"unchecked", "BanSerializableRead"})
    public static void main(String[] arguments) {
        PrintStream stdout = System.out;
        System.setOut(System.err);
        try (var out = new ObjectOutputStream(stdout);
                var in = new ObjectInputStream(System.in)) {
            out.flush();
            try (Closeable contender = ((Factory<Closeable>) in.readObject()).create()) {
                while (true) {
                    out.writeObject(((Task<Closeable, ?>) in.readObject()).run(contender));
                    out.flush();
                }
            }
        } catch (EOFException noMoreTasks) {
            System.exit(0);
        } catch (Exception | Error e) {
            e.printStackTrace(System.err);
            System.exit(1);
        }
    }
}
