package io.tallystick.node.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tallystick.node.lifecycle.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/** The HTTP port: metrics, health checks and the console. It only reads, and shows no key or value. */
public final class Monitor implements Closeable {
    private static final int THREADS = 4;
    private static final String TEXT = "text/plain; charset=utf-8";
    private static final String CONTENT_SECURITY_POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'";

    private record Response(int status, String type, String body) {}

    private final HttpServer server;
    private final ExecutorService threads = Threads.atMost(THREADS, "monitor");
    private final NodeMetrics metrics = new NodeMetrics();
    private volatile Supplier<Overview> source = () -> Overview.STARTING;

    /** Starts answering at once, so that a node in a long recovery still passes its liveness check. */
    public Monitor(InetSocketAddress address) throws IOException {
        // A caller that sends nothing would otherwise keep a thread for good.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "5");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "10");
        try {
            server = HttpServer.create(address, 0);
        } catch (BindException e) {
            throw new IOException(
                    "cannot listen on port " + address.getPort() + " (" + e.getMessage()
                            + "); stop what is using it, or choose another --http-port",
                    e);
        }
        server.setExecutor(threads);
        server.createContext("/", this::answer);
        server.start();
    }

    public void watch(Supplier<Overview> node) {
        source = node;
    }

    public int port() {
        return server.getAddress().getPort();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            boolean head = exchange.getRequestMethod().equals("HEAD");
            Response response = head || exchange.getRequestMethod().equals("GET")
                    ? response(exchange.getRequestURI().getPath())
                    : new Response(405, TEXT, "only GET\n");
            byte[] body = response.body.getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", response.type);
            exchange.getResponseHeaders().set("Content-Security-Policy", CONTENT_SECURITY_POLICY);
            exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
            exchange.getResponseHeaders().set("Cache-Control", "no-store");
            exchange.sendResponseHeaders(response.status, head ? -1 : body.length);
            if (!head) {
                exchange.getResponseBody().write(body);
            }
        }
    }

    private Response response(String path) throws IOException {
        return switch (path) {
            case "/" -> asset("console.html", "text/html");
            case "/console.css" -> asset("console.css", "text/css");
            case "/console.js" -> asset("console.js", "text/javascript");
            case "/console.json" -> new Response(200, "application/json", ConsoleData.json(source.get()));
            case "/metrics" ->
                new Response(200, "text/plain; version=0.0.4; charset=utf-8", metrics.scrape(source.get()));
            case "/livez" -> new Response(200, TEXT, "alive\n");
            case "/readyz" ->
                source.get().isReady() ? new Response(200, TEXT, "ready\n") : new Response(503, TEXT, "not ready\n");
            default -> new Response(404, TEXT, "try /, /metrics, /livez or /readyz\n");
        };
    }

    private static Response asset(String name, String type) throws IOException {
        try (InputStream in = requireNonNull(Monitor.class.getResourceAsStream(name))) {
            return new Response(200, type + "; charset=utf-8", new String(in.readAllBytes(), UTF_8));
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
