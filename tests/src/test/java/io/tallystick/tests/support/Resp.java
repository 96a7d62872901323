package io.tallystick.tests.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A connection that shows Redis replies as they came: a line with its kind, a string after a {@code $}, or a list. */
public final class Resp implements Closeable {
    public final Socket socket;
    private final InputStream in;

    public Resp(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(120_000);
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
    }

    public static String encode(List<String> words) {
        Stream<String> strings = words.stream().map(word -> "$" + word.length() + "\r\n" + word + "\r\n");
        return "*" + words.size() + "\r\n" + strings.collect(joining());
    }

    public Object call(String... words) throws IOException {
        return send(encode(List.of(words))).read();
    }

    public List<Object> pipeline(List<List<String>> commands) throws IOException {
        send(commands.stream().map(Resp::encode).collect(joining()));
        return read(commands.size());
    }

    public Resp send(String raw) throws IOException {
        socket.getOutputStream().write(raw.getBytes(ISO_8859_1));
        return this;
    }

    public List<Object> read(int count) throws IOException {
        var replies = new ArrayList<>();
        while (replies.size() < count) {
            replies.add(read());
        }
        return replies;
    }

    /** At the end of the stream it returns "closed". A map is a list that starts with "%". */
    public Object read() throws IOException {
        var text = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                return "closed";
            }
            text.append((char) next);
        }
        String line = text.substring(0, text.length() - 1);
        if ("$*%".indexOf(line.charAt(0)) < 0 || line.endsWith("-1")) {
            return line;
        }
        int count = Integer.parseInt(line.substring(1));
        return switch (line.charAt(0)) {
            case '$' -> "$" + new String(in.readNBytes(count + 2), 0, count, ISO_8859_1);
            case '*' -> read(count);
            default -> Stream.concat(Stream.of("%"), read(2 * count).stream()).toList();
        };
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
