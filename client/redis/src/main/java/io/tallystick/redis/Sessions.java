package io.tallystick.redis;

import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A gateway's connections, and the bound on their number and on the memory that they hold together. */
final class Sessions {
    private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);
    private static final int MOST = 10_000;

    private final long limitBytes = Math.min(512L << 20, Runtime.getRuntime().maxMemory() / 3);
    private final Map<Session, Long> held = new HashMap<>();
    private long heldBytes;
    private long opened;

    long newId() {
        return ++opened;
    }

    int count() {
        return held.size();
    }

    /** Returns false if there is no room. */
    boolean add(Session session) {
        return held.size() < MOST && held.put(session, 0L) == null;
    }

    void remove(Session session) {
        heldBytes -= requireNonNullElse(held.remove(session), 0L);
    }

    void holds(Session session, long bytes) {
        Long before = held.replace(session, bytes);
        heldBytes += before == null ? 0 : bytes - before;
        while (heldBytes > limitBytes) {
            Session largest = Collections.max(held.entrySet(), Map.Entry.comparingByValue())
                    .getKey();
            LOG.warn(
                    "closing the connection that holds the most unfinished requests and unread replies; memory is short");
            remove(largest);
            largest.close();
        }
    }
}
