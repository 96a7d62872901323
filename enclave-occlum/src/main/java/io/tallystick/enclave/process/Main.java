package io.tallystick.enclave.process;

import io.tallystick.enclave.trust.TrustDirectory;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.Placement;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;

/** The trusted process of the {@code process} placement. */
public final class Main {
    private static final String USAGE =
            "usage: java -Xmx128m -jar tallystick-enclave.jar --trust DIR [--listen HOST:PORT]";
    private static final int BAD_INPUT = 2;

    /** Two for each of a node's shards, since a new one may come before the old has been seen to end. */
    private static final int CONNECTIONS = 520;

    private Main() {}

    public static void main(String[] arguments) {
        try {
            run(new ArrayDeque<>(List.of(arguments)));
        } catch (IOException | MalformedException e) {
            System.err.println("tally: " + e.getMessage());
            System.exit(BAD_INPUT);
        }
    }

    private static void run(ArrayDeque<String> arguments) throws IOException {
        Path trust = null;
        String listen = Listener.DEFAULT;
        boolean child = arguments.remove("--child");
        while (arguments.size() >= 2 && List.of("--trust", "--listen").contains(arguments.peek())) {
            if (arguments.remove().equals("--trust")) {
                trust = Path.of(arguments.remove());
            } else {
                listen = arguments.remove();
            }
        }
        if (trust == null || !arguments.isEmpty()) {
            throw new MalformedException(USAGE);
        }
        try (var directory = new TrustDirectory(trust, Placement.PROCESS)) {
            if (child) {
                endWithParent();
            }
            Listener.serve(directory.side(), listen, CONNECTIONS);
        }
    }

    /**
     * It ends when its input does, which is when the server that started it has ended in any way. It outlasts a
     * signal, since Ctrl-C reaches both, and the server needs it to make its last results final.
     */
    private static void endWithParent() {
        var watch = new Thread(() -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException e) {
                // That is an end too.
            }
            Runtime.getRuntime().halt(0);
        });
        watch.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                watch.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }));
    }
}
