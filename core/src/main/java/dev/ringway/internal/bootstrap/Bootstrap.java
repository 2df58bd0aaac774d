package dev.ringway.internal.bootstrap;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Group;
import dev.ringway.Rendezvous;
import dev.ringway.internal.bootstrap.launcher.LateMeetingPoint;
import dev.ringway.internal.bootstrap.launcher.LauncherEnvironment;
import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.bootstrap.rendezvous.InvitationChannel;
import dev.ringway.internal.bootstrap.rendezvous.MeetingKeeper;
import dev.ringway.internal.bootstrap.rendezvous.RankServer;
import dev.ringway.internal.bootstrap.rendezvous.RendezvousClient;
import dev.ringway.internal.config.KnownVariables;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.group.Backends;
import dev.ringway.internal.group.Job;
import dev.ringway.internal.health.control.ControlService;
import dev.ringway.internal.health.control.JoinTerms;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.profile.Profiler;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Variables;
import dev.ringway.internal.transport.Transports;
import dev.ringway.spi.BackendProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a process from its environment to the first group of its job. Owned by the joining thread. */
public final class Bootstrap {
    /** What a plain join has in place of the state of {@code Elastic.run}. */
    private static final String NO_STATE = "Group.join";

    final Settings settings;
    final JoinTerms terms;
    private final Placement placement;
    private final AlgorithmRules rules;
    private final @Nullable BackendProvider provider;
    private final SharedFolder folder;
    private final @Nullable Rendezvous rendezvous;
    private final Consumer<Group> observer;

    private Bootstrap(
            Placement placement,
            Settings settings,
            @Nullable Rendezvous rendezvous,
            Consumer<Group> observer,
            String state) {
        this.placement = placement;
        this.settings = settings;
        this.rendezvous = rendezvous;
        this.observer = observer;
        this.rules = AlgorithmRules.of(settings.variables());
        this.provider = Backends.find(settings.backend());
        this.folder = new SharedFolder(settings.shmFolder());
        List<String> shared = new ArrayList<>(settings.shared(rules.toString()));
        shared.add(state);
        this.terms = new JoinTerms(shared);
    }

    public static Group join(
            Map<String, String> environment, @Nullable Rendezvous rendezvous, Consumer<Group> observer) {
        return join(environment, rendezvous, observer, NO_STATE);
    }

    /**
     * Joins a job whose ranks keep a state together.
     *
     * @param state describes it, and must be the same on all ranks
     */
    public static Group join(
            Map<String, String> environment, @Nullable Rendezvous rendezvous, Consumer<Group> observer, String state) {
        Variables variables = new Variables(environment);
        Placement placement = LauncherEnvironment.place(variables, rendezvous != null);
        Settings settings =
                Settings.of(variables.without(placement.outerVariables()).all());
        placement.warnings().forEach(Log::warn);
        if (placement.rank() == 0 || rendezvous == null) {
            KnownVariables.warnings(variables, settings.backend()).forEach(Log::warn);
        }
        return new Bootstrap(placement, settings, rendezvous, observer, state).join();
    }

    /** Joins without warning of any variable. */
    static Group joinQuietly(Map<String, String> environment) {
        Placement placement = LauncherEnvironment.place(new Variables(environment), false);
        return new Bootstrap(placement, Settings.of(environment), null, _ -> {}, NO_STATE).join();
    }

    private Group join() {
        if (settings.profile() != null && placement.rank() == 0) {
            Profiler.requireWritable(settings.profile());
        }
        List<Transport> transports = openTransports();
        if (settings.tls() != null && placement.rank() == 0 && placement.size() > 1) {
            settings.transports().stream()
                    .filter(name -> !name.equals("shm") && !name.equals("tcp"))
                    .forEach(
                            name -> Log.warn(
                                    "RINGWAY_TLS does not cover the transport " + name
                                            + ", which libfabric carries unencrypted; to encrypt all data, take it out of RINGWAY_TRANSPORT"));
        }
        if (placement.size() > 1) {
            return found(transports);
        }
        // They were opened only to check their settings.
        transports.forEach(Transport::close);
        return placement.isLate()
                ? new LateJoin(this, InvitationChannel.of(placement, settings, rendezvous)).join()
                : newJob(null).createWorld(1);
    }

    private Group found(List<Transport> transports) {
        InvitationChannel channel = InvitationChannel.of(placement, settings, rendezvous);
        RendezvousClient.Result met;
        try {
            met = RendezvousClient.meet(placement, settings, terms, channel);
        } catch (RuntimeException e) {
            transports.forEach(Transport::close);
            throw e;
        }
        MemberTable table = new MemberTable(met.members(), placement.rank());
        boolean sharesHost =
                met.members().stream().filter(table.own()::sharesHostWith).count() > 1;
        Placement late = LateMeetingPoint.of(settings.variables(), placement, rendezvous != null);
        MeetingKeeper keeper = late.meetingPoint().equals(placement.meetingPoint())
                ? new MeetingKeeper(met.server(), channel, channel.keepsInvitation(), () -> {})
                : new MeetingKeeper(met.server(), InvitationChannel.of(late, settings, null), false, channel::close);
        return newJob(network(met.server(), table, transports, sharesHost, keeper))
                .createWorld(met.server().job());
    }

    /** Lets a job of one rank be found, which it needs only once it wants to grow. */
    private Job.@Nullable Network openAlone() {
        Placement late = LateMeetingPoint.of(settings.variables(), placement, rendezvous != null);
        if (late.meetingPoint() instanceof Placement.Nowhere && rendezvous == null) {
            return null;
        }
        InvitationChannel channel = InvitationChannel.of(late, settings, rendezvous);
        try {
            RankServer server = RankServer.ofNewJob(settings, late.local(), channel.isPrivate());
            MemberTable table = new MemberTable(List.of(server.member(0, InetAddress.getLoopbackAddress())), 0);
            if (!channel.canPublishAgain()) {
                channel.publish(server.invitation().toBytes());
            }
            return network(server, table, openTransports(), false, new MeetingKeeper(server, channel, false, () -> {}));
        } catch (IOException e) {
            throw new CollectiveException(
                    Reason.BACKEND,
                    List.of(0),
                    "rank 0 cannot invite late ranks through " + channel + ": " + e.getMessage(),
                    e);
        }
    }

    List<Transport> openTransports() {
        return Transports.open(settings, folder);
    }

    Job.Network network(
            RankServer server,
            MemberTable table,
            List<Transport> transports,
            boolean sharesHost,
            MeetingKeeper keeper) {
        server.refuseFounders(table);
        return new Job.Network(
                new ControlService(server.control, table, settings, terms),
                transports,
                sharesHost && settings.transports().contains("shm") ? folder : null,
                keeper);
    }

    Job newJob(Job.@Nullable Network network) {
        return new Job(settings, rules, provider, network, this::openAlone, observer);
    }
}
