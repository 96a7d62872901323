package io.tallystick.bench.network;

import static java.util.stream.Collectors.joining;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Three members of etcd on loopback, with its defaults. */
public final class EtcdCluster implements Closeable {
    private static final int MEMBERS = 3;

    private final List<ServerProcess> members = new ArrayList<>();
    private final List<String> endpoints = urls();

    public EtcdCluster(Path directory) throws IOException {
        List<String> peers = urls();
        String all = IntStream.range(0, MEMBERS)
                .mapToObj(i -> "m" + i + "=" + peers.get(i))
                .collect(joining(","));
        for (int i = 0; i < MEMBERS; i++) {
            members.add(ServerProcess.etcd(
                    "--name=m" + i,
                    "--data-dir=" + directory.resolve("m" + i),
                    "--listen-client-urls=" + endpoints.get(i),
                    "--advertise-client-urls=" + endpoints.get(i),
                    "--listen-peer-urls=" + peers.get(i),
                    "--initial-advertise-peer-urls=" + peers.get(i),
                    "--initial-cluster=" + all));
        }
    }

    private static List<String> urls() throws IOException {
        var urls = new ArrayList<String>();
        for (int i = 0; i < MEMBERS; i++) {
            urls.add("http://127.0.0.1:" + ServerProcess.freePort());
        }
        return List.copyOf(urls);
    }

    public List<String> endpoints() {
        return endpoints;
    }

    public List<ServerProcess> members() {
        return List.copyOf(members);
    }

    @Override
    public void close() {
        members.forEach(ServerProcess::close);
    }
}
