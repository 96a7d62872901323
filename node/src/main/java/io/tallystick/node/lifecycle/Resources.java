package io.tallystick.node.lifecycle;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;

/** What a node has opened, to be closed in reverse order. */
public final class Resources implements Closeable {
    private final ArrayDeque<Closeable> opened = new ArrayDeque<>();

    public <T extends Closeable> T add(T resource) {
        opened.push(resource);
        return resource;
    }

    /** Closes what was opened before {@code failure}, which the caller then throws. */
    public void closeAfter(Exception failure) {
        try {
            close();
        } catch (IOException later) {
            failure.addSuppressed(later);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        IOException failure = null;
        while (!opened.isEmpty()) {
            try {
                opened.pop().close();
            } catch (IOException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
