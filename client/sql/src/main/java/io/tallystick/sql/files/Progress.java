package io.tallystick.sql.files;

/** How far an import has come. */
public record Progress(long added, long alreadyThere, long total) {}
