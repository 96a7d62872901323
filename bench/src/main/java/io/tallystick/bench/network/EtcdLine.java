package io.tallystick.bench.network;

import static io.tallystick.bench.load.Operations.word;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.maintenance.StatusResponse;
import io.tallystick.bench.load.Operations;
import java.io.IOException;
import java.util.List;

/** jetcd, connected to etcd's leader as our client is to ours. It makes only puts. Thread-safe. */
public final class EtcdLine implements Line {
    private final Client client;

    public EtcdLine(List<String> endpoints) throws IOException {
        client = connect(leader(endpoints));
    }

    private static Client connect(String endpoint) {
        return Client.builder().endpoints(endpoint).build();
    }

    private static String leader(List<String> endpoints) throws IOException {
        for (String endpoint : endpoints) {
            try (Client member = connect(endpoint)) {
                StatusResponse status =
                        member.getMaintenanceClient().statusMember(endpoint).join();
                if (status.getLeader() == status.getHeader().getMemberId()) {
                    return endpoint;
                }
            }
        }
        throw new IOException("etcd has no leader");
    }

    @Override
    public void run(Operations batch) {
        for (int i = 0; i < batch.size(); i++) {
            client.getKVClient()
                    .put(ByteSequence.from(word(batch.key(i))), ByteSequence.from(word(batch.value())))
                    .join();
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
