package io.tallystick.bench.suite;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Sample;
import io.tallystick.bench.load.Worker;
import io.tallystick.bench.network.Crowd;
import io.tallystick.bench.network.EtcdCluster;
import io.tallystick.bench.network.EtcdLine;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.network.TallyLine;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Target;
import io.tallystick.client.Mode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Online puts on three replicas, against three members of etcd. Both clusters start empty. */
public record EtcdSuite(Plan plan, Report report) {
    /** In the full plan, this many warm-ups make a minute. */
    private static final int WARM_UPS_IN_A_MINUTE = 5;

    public void run() throws IOException {
        Path home = plan.scratch().resolve("three");
        String config = home.resolve("client.conf").toString();
        int records = plan.ycsbRecords();
        try (var etcd = new EtcdCluster(plan.scratch().resolve("etcd"));
                var cluster = ServerProcess.cluster(home, 1);
                var ours = new Worker<>(NetworkSuite.CLIENT_HEAP_MEGABYTES, () -> new Crowd(records));
                var baseline = new Worker<>(NetworkSuite.CLIENT_HEAP_MEGABYTES, () -> new Crowd(records))) {
            List<String> endpoints = etcd.endpoints();
            List<ServerProcess> servers =
                    Stream.concat(Stream.of(cluster), etcd.members().stream()).toList();
            List<Turns.Contender> contenders = Stream.of(ours, baseline)
                    .<Turns.Contender>map(worker -> time -> worker.call(crowd -> crowd.run(Mix.PUTS, 1, time)))
                    .toList();
            List<Turns.Contender> quietly =
                    contenders.stream().map(each -> each.whenQuiet(servers)).toList();
            ours.call(crowd -> crowd.dial(1, () -> new TallyLine(config, Mode.ONLINE)));
            baseline.call(crowd -> crowd.dial(1, () -> new EtcdLine(endpoints)));

            // Here the turns do not alternate. Our compilers would catch up in etcd's turns, and slow them.
            plan.warm(contenders.get(1), plan.warmUp());
            List<Sample> theirs =
                    Turns.alternate(plan.turn(), List.of(quietly.get(1))).ours();
            contenders.get(0).run(plan.warmUp().multipliedBy(WARM_UPS_IN_A_MINUTE));
            List<Sample> early =
                    Turns.alternate(plan.turn(), List.of(contenders.get(0))).ours();
            String put = "median latency of an online put, three replicas vs etcd, ";
            report.add(new Turns(List.of(early, theirs)).latency(put + "after a minute", Target.atMost(5)));
            plan.warm(contenders.get(0), plan.warmUp());
            report.add(Turns.alternate(plan.turn(), quietly).latency(put + "warm", Target.atMost(3)));

            ours.call(crowd -> crowd.share(NetworkSuite.BLOCKING_CLIENTS, () -> new TallyLine(config, Mode.ONLINE)));
            baseline.call(crowd -> crowd.share(NetworkSuite.BLOCKING_CLIENTS, () -> new EtcdLine(endpoints)));
            Turns turns = Turns.warmUpAndAlternate(plan, plan.warmUp().dividedBy(2), quietly);
            report.add(turns.calls("online puts, 64 threads on one client, three replicas vs etcd", Target.atLeast(2)));
        }
    }
}
