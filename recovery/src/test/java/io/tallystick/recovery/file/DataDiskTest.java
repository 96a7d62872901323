package io.tallystick.recovery.file;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataDiskTest {
    @Test
    void writeThatMetAFullDiskIsKnownAsSuchAfterRoomHasComeBack(@TempDir Path roomy) {
        var disk = new DataDisk(roomy);
        assertThat(disk.wasFull(new IOException("No space left on device"))).isTrue();
        assertThat(disk.wasFull(new IOException("Input/output error"))).isFalse();
    }
}
