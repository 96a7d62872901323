package io.tallystick.tests.fuzz;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.tests.support.TestCluster;
import java.util.List;

/** Any bytes as a cluster file, a client's configuration or a secret. What parses is written back the same. */
final class TextFileTarget implements Target {
    private final TestCluster cluster = new TestCluster(2, 3, 1);

    @Override
    public List<byte[]> seeds() {
        return List.of(
                Target.inMode(0, cluster.file.bytes()),
                Target.inMode(1, bytes(cluster.config(cluster.admin).revealText())),
                Target.inMode(2, bytes(cluster.secret.revealText())));
    }

    @Override
    public void accept(byte[] input) {
        String text = new String(Target.rest(input), UTF_8);
        try {
            switch (Target.mode(input, 3)) {
                case 0 -> requireGenuine(ClusterFile.parse(Target.rest(input)));
                case 1 -> requireGenuine(ClientConfig.parse(text).cluster());
                default ->
                    assertThat(ClusterSecret.parse(text).revealText().split("\\s+", -1))
                            .isEqualTo((text.replace("\ufeff", "").strip() + "\n").split("\\p{javaWhitespace}+", -1));
            }
        } catch (MalformedException e) {
            assertThat(e.getMessage()).isNotBlank().hasSizeLessThan(200);
        }
    }

    private void requireGenuine(ClusterFile file) {
        assertThat(file.text()).isEqualTo(cluster.file.text());
    }
}
