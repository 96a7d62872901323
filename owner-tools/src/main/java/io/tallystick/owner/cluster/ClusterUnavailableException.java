package io.tallystick.owner.cluster;

/** Too few nodes answer for an owner's command to be carried out. The message says whether anything was changed. */
public final class ClusterUnavailableException extends RuntimeException {
    public ClusterUnavailableException(String message) {
        super(message);
    }
}
