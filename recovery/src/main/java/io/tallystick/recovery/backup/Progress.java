package io.tallystick.recovery.backup;

/** Receives the progress of a long task. */
public interface Progress {
    Progress NONE = new Progress() {
        @Override
        public void begin(String task, long totalBytes) {}

        @Override
        public void advance(long bytes) {}
    };

    /** Starts a task, which ends the one before. {@code totalBytes} is 0 if the task is not measured in bytes. */
    void begin(String task, long totalBytes);

    void advance(long bytes);
}
