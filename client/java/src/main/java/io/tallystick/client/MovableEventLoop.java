package io.tallystick.client;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.AbstractScheduledEventExecutor;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A Netty event loop that runs on whichever thread has claimed it. Netty's own loops stay on one thread for life. Once it
 * is shut down it has no channels, but still runs tasks, so that none is lost.
 */
final class MovableEventLoop extends AbstractScheduledEventExecutor implements IoEventLoop {
    /** The owner while the loop is on its way to a thread that has yet to start on it. */
    private static final Thread RESERVED = new Thread(null, null, "reserved", 0, false);

    /** The sockets get a turn after this many tasks of other threads. */
    private static final int TASKS_IN_A_PASS = 64;

    private final AtomicReference<@Nullable Thread> owner = new AtomicReference<>();
    private final IoHandler sockets = NioIoHandler.newFactory().newHandler(this);
    private final Wait wait = new Wait();
    private final Promise<?> terminated = newPromise();
    private final Runnable needsOwner;

    /** These go first, so that the end of a connection is known before a call is sent on it. */
    private final Queue<Runnable> ownTasks = new ArrayDeque<>();

    private final Queue<Runnable> otherTasks = new ConcurrentLinkedQueue<>();

    /** {@code needsOwner} is run when a task has come, and the loop is {@link #reserve reserved} for want of an owner. */
    MovableEventLoop(Runnable needsOwner) {
        this.needsOwner = needsOwner;
    }

    /** Makes the calling thread the owner, unless there is one. */
    boolean claim() {
        return owner.compareAndSet(null, Thread.currentThread());
    }

    /** Keeps the loop for a thread that will {@link #takeOver}, unless it has an owner. */
    boolean reserve() {
        return owner.compareAndSet(null, RESERVED);
    }

    void takeOver() {
        owner.set(Thread.currentThread());
    }

    /** Leaves the loop with no owner, unless {@code stillNeeded} or a task is waiting. */
    void release(boolean stillNeeded) {
        boolean needed = stillNeeded || !ownTasks.isEmpty();
        owner.set(null);
        if ((needed || !otherTasks.isEmpty()) && reserve()) {
            needsOwner.run();
        }
    }

    /** Handles the sockets that are ready, waiting at most this long for one. Returns whether any was. */
    boolean poll(long nanos) {
        wait.deadline = ticker().nanoTime() + nanos;
        long timer = nextScheduledTaskDeadlineNanos();
        wait.deadline = timer == -1 ? wait.deadline : Math.min(wait.deadline, timer);
        boolean any = !terminated.isDone() && sockets.run(wait) > 0;
        runOwnTasks();
        return any;
    }

    void runTasks() {
        fetchFromScheduledTaskQueue(ownTasks);
        runOwnTasks();
        Runnable task;
        for (int count = 0; count < TASKS_IN_A_PASS && (task = otherTasks.poll()) != null; count++) {
            safeExecute(task);
            runOwnTasks();
        }
    }

    private void runOwnTasks() {
        for (Runnable task; (task = ownTasks.poll()) != null; ) {
            safeExecute(task);
        }
    }

    /** Ends the owner's {@link #poll}, unless the caller is the owner. */
    void wake() {
        sockets.wakeup();
    }

    boolean hasTasks() {
        return !ownTasks.isEmpty() || !otherTasks.isEmpty();
    }

    private final class Wait implements IoHandlerContext {
        long deadline;

        /** Netty would clear the interrupt of a thread that may still block. */
        @Override
        public boolean canBlock() {
            return !hasTasks() && !Thread.currentThread().isInterrupted() && ticker().nanoTime() < deadline;
        }

        @Override
        public long delayNanos(long now) {
            return Math.max(0, deadline - ticker().nanoTime());
        }

        @Override
        public long deadlineNanos() {
            return deadline;
        }
    }

    @Override
    public void execute(Runnable task) {
        if (inEventLoop()) {
            ownTasks.add(task);
            return;
        }
        otherTasks.add(task);
        if (reserve()) {
            needsOwner.run();
        } else if (!RESERVED.equals(owner.get())) {
            sockets.wakeup();
        }
    }

    @Override
    public boolean inEventLoop(Thread thread) {
        return thread.equals(owner.get());
    }

    @Override
    public Future<IoRegistration> register(IoHandle handle) {
        try {
            return newSucceededFuture(sockets.register(handle));
        } catch (Exception e) {
            return newFailedFuture(e);
        }
    }

    @Override
    @SuppressWarnings("deprecation") // Netty's Bootstrap still calls these three.
    public ChannelFuture register(Channel channel) {
        return register(new DefaultChannelPromise(channel, this));
    }

    @Override
    @SuppressWarnings("deprecation")
    public ChannelFuture register(ChannelPromise promise) {
        return register(promise.channel(), promise);
    }

    @Override
    @SuppressWarnings("deprecation")
    public ChannelFuture register(Channel channel, ChannelPromise promise) {
        channel.unsafe().register(this, promise);
        return promise;
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> type) {
        return sockets.isCompatible(type);
    }

    @Override
    public boolean isIoType(Class<? extends IoHandler> type) {
        return type.isInstance(sockets);
    }

    @Override
    public IoEventLoopGroup parent() {
        return this;
    }

    @Override
    public IoEventLoop next() {
        return this;
    }

    /** Closes the channels, after the tasks that are waiting. */
    @Override
    public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
        execute(() -> {
            sockets.prepareToDestroy();
            runOwnTasks();
            cancelScheduledTasks();
            sockets.destroy();
            terminated.setSuccess(null);
        });
        return terminated;
    }

    @Override
    @SuppressWarnings("deprecation")
    public void shutdown() {
        var unused = shutdownGracefully();
    }

    @Override
    public Future<?> terminationFuture() {
        return terminated;
    }

    @Override
    public boolean isShuttingDown() {
        return terminated.isDone();
    }

    @Override
    public boolean isShutdown() {
        return terminated.isDone();
    }

    @Override
    public boolean isTerminated() {
        return terminated.isDone();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return terminated.await(timeout, unit);
    }
}
