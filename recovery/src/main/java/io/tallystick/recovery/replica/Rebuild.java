package io.tallystick.recovery.replica;

import io.tallystick.recovery.checkpoint.FileCheckpoints;
import io.tallystick.recovery.counter.Standing;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.checkpoint.CheckpointStore;
import io.tallystick.shard.checkpoint.FrozenPages;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** One attempt to get another replica's checkpoint. It is kept apart until a verifier has accepted it. */
final class Rebuild implements Closeable {
    private static final long SURVEY_NANOS = TimeUnit.SECONDS.toNanos(5);

    final OptionalLong neededBase;
    final FileCheckpoints incoming;

    private final Surroundings around;

    private final CheckpointStore.Draft draft;
    private final CompletableFuture<Standing> survey;
    private final CompletableFuture<Group.Point> fetched;
    private final long startedAt;

    /** A seal is a checkpoint's last block. */
    private volatile byte[] lastBlock = new byte[0];

    /** {@code earlier} is the {@link #goal} of the attempt before, if that one failed. */
    Rebuild(int shard, Surroundings around, Optional<Standing> earlier) throws IOException {
        this.around = around;
        this.neededBase = around.group().neededBase();
        Path directory = around.directory().resolve("incoming");
        this.startedAt = around.now();
        DurableFiles.createDirectory(directory);
        incoming = new FileCheckpoints(directory);
        incoming.clear();
        draft = incoming.create();
        // The group needs one that reaches its log. Otherwise this replica needs one that is past whatever it cannot
        // replay.
        survey = neededBase.isPresent() || earlier.isPresent()
                ? CompletableFuture.completedFuture(earlier.orElse(Standing.NONE))
                : around.counter().survey(shard);
        fetched = survey.thenCompose(standing -> around.donors()
                .fetch(neededBase.orElse(-1), standing.certified().lsn(), this::add));
        var unused = fetched.whenComplete((point, failure) -> around.wake().run());
    }

    /** How far the checkpoint must reach. If each attempt asked the counter again, no donor under load would ever have one. */
    Optional<Standing> goal() {
        return neededBase.isEmpty() && survey.isDone() && !survey.isCancelled()
                ? Optional.of(survey.join())
                : Optional.empty();
    }

    private void add(byte[] block) throws IOException {
        if (FrozenPages.in(block).isPresent()) {
            throw new IOException("the other replica sent no pages");
        }
        draft.append(block);
        lastBlock = block;
    }

    /** Once the checkpoint is in {@link #incoming}, the base that its donor had. Throws if it will not come. */
    Optional<Group.Point> poll() throws IOException {
        if (!survey.isDone() && around.now() - startedAt > SURVEY_NANOS) {
            throw new IOException("the counter does not answer");
        }
        if (!fetched.isDone()) {
            return Optional.empty();
        }
        try {
            Group.Point base = fetched.join();
            draft.publish(Donor.sealIn(lastBlock).mark().position().lsn());
            return Optional.of(base);
        } catch (CompletionException e) {
            throw new IOException(Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
        }
    }

    @Override
    public void close() throws IOException {
        survey.cancel(false);
        draft.close();
        incoming.clear();
    }
}
