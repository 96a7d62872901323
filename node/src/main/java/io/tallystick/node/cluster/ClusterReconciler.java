package io.tallystick.node.cluster;

import static java.util.Objects.requireNonNull;

import io.tallystick.node.peer.Census;
import io.tallystick.node.peer.Layout;
import io.tallystick.node.peer.Peers;
import io.tallystick.node.peer.Site;
import io.tallystick.protocol.counter.Succession;
import io.tallystick.protocol.enclave.About;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.recovery.ratis.RatisServer;
import io.tallystick.recovery.replica.Replica;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the node's neighbours twice a second, and does what an operator otherwise would. One thread runs it. */
final class ClusterReconciler {
    static final Duration PERIOD = Duration.ofMillis(500);

    private static final Logger LOG = LoggerFactory.getLogger(ClusterReconciler.class);
    private static final Duration CENSUS_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration LONG_SILENCE = Duration.ofSeconds(5);

    private final Services services;
    private final Peers peers;
    private final LocalGroups groups;
    private final RatisServer ratis;
    private final Map<Integer, Long> silentSince = new TreeMap<>();
    private final Map<Integer, MembershipReconciler> memberships = new TreeMap<>();
    private final Map<Integer, LeaderReconciler> leaders = new TreeMap<>();
    private final Set<Integer> warnedOf = new TreeSet<>();
    private int savedVersion;
    private int rounds;

    /** Opens every local group that has files. */
    ClusterReconciler(Services services, LocalGroups groups, RatisServer ratis, Layout first) {
        this.services = services;
        this.peers = services.peers();
        this.groups = groups;
        this.ratis = ratis;
        this.savedVersion = peers.layout().version();
        for (int group : first.groups()) {
            memberships.put(group, new MembershipReconciler(group, services, groups, ratis, first));
            leaders.put(group, new LeaderReconciler(group, services.self()));
        }
        memberships.values().forEach(MembershipReconciler::resume);
    }

    void reconcile() {
        services.trust().refresh();
        Layout layout = peers.layout();
        Set<Integer> asked = neighbours(layout);
        Census census = peers.census(asked, CENSUS_TIMEOUT);
        groups.note(census);
        reconnectThoseBack(asked, census);
        warnOfOtherReleases(census);
        services.paging().room().setReplicasFull(needsFullGroup(census));
        attempt(() -> save(layout));
        // What this node has been told to do may no longer hold.
        if (peers.layout().version() != layout.version()) {
            return;
        }
        attempt(() -> joinEndorsers(layout));
        memberships.forEach((group, membership) -> {
            if (membership.isConcerned(layout)) {
                attempt(() -> membership.reconcile(census));
            }
        });
        groups.all()
                .forEach((group, local) ->
                        attempt(() -> requireNonNull(leaders.get(group)).reconcile(local, census)));
        if (seesLeaversOff(layout) && census.hasMoved()) {
            var unused = peers.publish(layout.withoutLeavers().nextVersion());
        }
    }

    private void reconnectThoseBack(Set<Integer> asked, Census census) {
        long now = System.nanoTime();
        for (int node : asked) {
            if (!census.nodes().containsKey(node)) {
                silentSince.putIfAbsent(node, now);
            } else if (now - Objects.requireNonNullElse(silentSince.remove(node), now) > LONG_SILENCE.toNanos()) {
                ratis.reconnect(node);
            }
        }
    }

    /** The disk and memory are the node's, so one such group stops new values on all the shards that it leads. */
    private boolean needsFullGroup(Census census) {
        return census.isMajorityFull(Member.COUNTER)
                || groups.all().entrySet().stream()
                        .anyMatch(local -> local.getValue().role() == Replica.Role.LEADING
                                && census.isMajorityFull(local.getKey()));
    }

    /** Once for each node, until it has been heard again. */
    private void warnOfOtherReleases(Census census) {
        warnedOf.removeAll(census.nodes().keySet());
        for (Site site : census.layout().sites()) {
            Optional<String> mismatch = census.mismatchOf(site);
            if (mismatch.isPresent() && warnedOf.add(site.number())) {
                LOG.warn("This node cannot work with another: {}", mismatch.get());
            }
        }
    }

    private interface Chore {
        void run() throws IOException;
    }

    /** One group's trouble must not keep the others waiting. */
    private static void attempt(Chore chore) {
        try {
            chore.run();
        } catch (IOException | RuntimeException e) {
            LOG.warn("The node could not tend one of its groups, and will try again", e);
        }
    }

    /** Those that share a group with it, the counter's, and each other node in turn, in case all those have gone. */
    private Set<Integer> neighbours(Layout layout) {
        var nodes = new TreeSet<>(layout.counter());
        nodes.add(services.self());
        nodes.add(layout.sites()
                .get(Math.floorMod(rounds++, layout.sites().size()))
                .number());
        memberships.forEach((group, membership) -> {
            if (membership.isConcerned(layout) || seesLeaversOff(layout)) {
                nodes.addAll(membership.electorate(layout));
                // A leader that is on its way out is no longer in the layout.
                nodes.addAll(groups.census().namedLeaders(group));
            }
        });
        groups.all().values().forEach(local -> nodes.addAll(local.member().members()));

        return nodes;
    }

    private boolean seesLeaversOff(Layout layout) {
        return layout.sites().stream().anyMatch(Site::leaving)
                && groups.counter().filter(member -> member.leadingTerm() != 0).isPresent();
    }

    private void save(Layout layout) throws IOException {
        if (layout.version() > savedVersion) {
            DurableFiles.replace(services.home().layoutFile(), layout.bytes(), false);
            savedVersion = layout.version();
            if (layout.site(services.self()).isEmpty()) {
                LOG.info(
                        "This node is no longer part of the cluster. Stop it, and erase its home, which holds the cluster's secret");
            }
        }
    }

    /** A new member of the counter collects the testaments itself, and the first to ask stops the old set. */
    private void joinEndorsers(Layout layout) {
        Succession succession = layout.succession().orElse(null);
        About own = services.trust().about().orElse(null);
        if (succession != null
                && own != null
                && own.endorserSet < layout.endorserSet()
                && succession.to().members().contains(own.endorser)) {
            var testaments = new ArrayList<>(layout.testaments());
            testaments.addAll(
                    peers.testaments(layout.sites().stream().map(Site::number).toList(), succession));
            if (services.trust().inherit(succession, testaments).join()) {
                LOG.info("This node's endorser has joined set {} of the counter", layout.endorserSet());
            }
        }
    }
}
