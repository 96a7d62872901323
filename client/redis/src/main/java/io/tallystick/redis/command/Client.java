package io.tallystick.redis.command;

import io.tallystick.redis.data.ProvisionalResults;
import io.tallystick.redis.data.Store;
import io.tallystick.redis.wire.ErrorReply;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the gateway remembers about one connection. */
public final class Client {
    private static final Set<String> BEFORE_LOGIN = Set.of("auth", "hello", "quit", "reset");

    final Services services;
    final long id;
    final ProvisionalResults.Listener losses;
    final Multi multi;

    boolean loggedIn;
    boolean resp3;
    boolean quitting;

    @Nullable
    String name;

    public Client(Services services, long id) {
        this.services = services;
        this.id = id;
        this.losses = services.store().provisional().new Listener();
        this.multi = new Multi(services.watches());
        this.loggedIn = services.password().isEmpty();
    }

    public void requireMayRun(Command command) {
        if (!loggedIn && !BEFORE_LOGIN.contains(command.name())) {
            throw new ErrorReply("NOAUTH Authentication required.");
        }
    }

    public boolean isLoggedIn() {
        return loggedIn;
    }

    public boolean speaksResp3() {
        return resp3;
    }

    public boolean isQuitting() {
        return quitting;
    }

    public Multi multi() {
        return multi;
    }

    Store store() {
        return services.store();
    }
}
