package io.tallystick.redis.data;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Lets one {@link CommandBatch} at a time work on a key, and makes the next batch from all the tasks that waited for
 * that key. So a gateway never conflicts with itself, and the busier a key is, the more commands share each commit.
 */
public final class BatchScheduler {
    /** Some of one connection's tasks, in order. */
    private record Job(List<Task> tasks, Set<String> keys) {}

    private final Store store;
    private final Watches watches;
    private final Set<String> busy = new HashSet<>();
    private List<Job> waiting = new ArrayList<>();
    private boolean scheduled;

    public BatchScheduler(Store store, Watches watches) {
        this.store = store;
        this.watches = watches;
    }

    public boolean isBusy(String key) {
        return busy.contains(key);
    }

    public void submit(List<Task> tasks) {
        var keys = new HashSet<String>();
        tasks.forEach(task -> keys.addAll(task.keys()));
        waiting.add(new Job(tasks, keys));
        schedule();
    }

    private void schedule() {
        if (!scheduled && !waiting.isEmpty()) {
            scheduled = true;
            store.thread().execute(this::startBatches);
        }
    }

    private void startBatches() {
        scheduled = false;
        var batches = new ArrayList<Job>();
        var batchOf = new HashMap<String, Integer>();
        // The keys of jobs that must wait. No later job may take them, or a job with several keys might starve.
        var awaited = new HashSet<String>();
        var left = new ArrayList<Job>();
        for (Job job : waiting) {
            List<Integer> met = job.keys.stream()
                    .map(batchOf::get)
                    .filter(Objects::nonNull)
                    .distinct()
                    .toList();
            if (met.size() > 1 || job.keys.stream().anyMatch(key -> busy.contains(key) || awaited.contains(key))) {
                awaited.addAll(job.keys);
                left.add(job);
                continue;
            }
            int index = met.isEmpty() ? batches.size() : met.get(0);
            if (met.isEmpty()) {
                batches.add(new Job(new ArrayList<>(), new HashSet<>()));
            }
            batches.get(index).tasks.addAll(job.tasks);
            batches.get(index).keys.addAll(job.keys);
            job.keys.forEach(key -> batchOf.put(key, index));
        }
        waiting = left;
        busy.addAll(batchOf.keySet());
        for (Job batch : batches) {
            Runnable ended = () -> {
                busy.removeAll(batch.keys);
                schedule();
            };
            new CommandBatch(store, watches, batch.tasks, ended).next();
        }
    }
}
