package io.tallystick.tests.support;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;

/**
 * Loopback ports for programs that cannot choose their own. Each test JVM has a range to itself, below the ports that the
 * kernel and {@code Host.local} give out, so that no other test takes a port before its program binds it.
 */
public final class Ports {
    private static final int PER_FORK = 200;
    private static final int FIRST = 12_000 + PER_FORK * Integer.getInteger("tallystick.fork", 0);

    private static int taken;

    private Ports() {}

    public static synchronized int free() throws IOException {
        for (int tries = 0; tries < PER_FORK; tries++) {
            int port = FIRST + taken++ % PER_FORK;
            if (isFree(port)) {
                return port;
            }
        }
        throw new BindException("none of the " + PER_FORK + " ports from " + FIRST + " is free");
    }

    public static boolean isFree(int port) throws IOException {
        try {
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
            return true;
        } catch (BindException inUse) {
            return false;
        }
    }
}
