package io.tallystick.sql.files;

/** How far an import has come. */
public record Progress(long added, long alreadyThere, long total) {
    /** The progress after a batch of {@code rows}, of which {@code fresh} were new. */
    Progress after(int rows, long fresh) {
        return new Progress(added + fresh, alreadyThere + rows - fresh, total);
    }
}
