package io.tallystick.tests.support;

import io.tallystick.node.home.Home;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A home's data on a small tmpfs. It lives in the mount namespace of a process, through which any other reaches it. */
public final class SmallDisk implements AutoCloseable {
    private final JavaProcess holder;
    private final Path root;

    /** Moves whatever data the home has onto it. */
    public SmallDisk(Path directory, Home home, int mebibytes) throws IOException, InterruptedException {
        Prerequisites.privateMounts();
        Path point = Files.createTempDirectory(directory, "disk");
        String script = "mount -t tmpfs -o size=" + mebibytes + "m tmpfs \"$0\" && echo mounted && exec cat";
        var command = List.of("unshare", "--map-root-user", "--mount", "sh", "-c", script, point.toString());
        holder = JavaProcess.of(directory, command).awaitOutput("mounted");
        root = Path.of("/proc/" + holder.pid() + "/root" + point);
        Directories.copy(home.data(), root.resolve("data"));
        Directories.delete(home.data());
        Files.createSymbolicLink(home.data(), root.resolve("data"));
    }

    /** Takes every free byte, as another program might. */
    public void fill() throws IOException {
        try (OutputStream out = Files.newOutputStream(Files.createTempFile(root, "filler", ""))) {
            while (root.toFile().getUsableSpace() > 0) {
                out.write(new byte[4096]);
            }
        } catch (IOException noSpace) {
            if (root.toFile().getUsableSpace() > 1 << 20) {
                throw noSpace;
            }
        }
    }

    /** Gives back what {@link #fill} took. */
    public void free() throws IOException {
        try (var fillers = Files.newDirectoryStream(root, "filler*")) {
            for (Path filler : fillers) {
                Files.delete(filler);
            }
        }
    }

    @Override
    public void close() {
        holder.close();
    }
}
