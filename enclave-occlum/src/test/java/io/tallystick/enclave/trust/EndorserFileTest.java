package io.tallystick.enclave.trust;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.protocol.bytes.MalformedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EndorserFileTest {
    private Path path;

    @BeforeEach
    void saveThreeStates(@TempDir Path directory) throws IOException {
        path = Files.write(directory.resolve("counter"), EndorserFile.image(new byte[] {0}));
        try (var file = new EndorserFile(path)) {
            file.save(new byte[] {1});
            file.save(new byte[] {2});
        }
        try (var file = new EndorserFile(path)) {
            file.save(new byte[] {3});
        }
    }

    @Test
    void opensAtTheLastState() throws IOException {
        assertThat(state()).containsExactly(3);
    }

    @Test
    void tornSaveLeavesTheStateBefore() throws IOException {
        byte[] whole = Files.readAllBytes(path);
        for (int at = 0; at < 29; at++) {
            byte[] torn = whole.clone();
            torn[at] ^= 0x40;
            Files.write(path, torn);
            assertThat(state()).as("byte %d", at).containsExactly(2);
        }
    }

    @Test
    void fileWithNoWholeCopyIsAnError() throws IOException {
        for (int size : new int[] {0, 8192}) {
            Files.write(path, new byte[size]);
            assertThatThrownBy(this::state).isInstanceOf(MalformedException.class);
        }
    }

    private byte[] state() throws IOException {
        try (var file = new EndorserFile(path)) {
            return file.state();
        }
    }
}
