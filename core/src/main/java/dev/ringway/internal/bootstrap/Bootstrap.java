package dev.ringway.internal.bootstrap;

import dev.ringway.Group;
import dev.ringway.Rendezvous;
import dev.ringway.internal.bootstrap.launcher.LauncherEnvironment;
import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.bootstrap.rendezvous.RendezvousClient;
import dev.ringway.internal.config.KnownVariables;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.group.Backends;
import dev.ringway.internal.group.Job;
import dev.ringway.internal.health.control.ControlService;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Variables;
import dev.ringway.internal.transport.Transports;
import dev.ringway.spi.BackendProvider;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a process from its environment to the first group of its job. */
public final class Bootstrap {
    private Bootstrap() {}

    public static Group join(
            Map<String, String> environment, @Nullable Rendezvous rendezvous, Consumer<Group> observer) {
        Variables variables = new Variables(environment);
        Placement placement = LauncherEnvironment.place(variables, rendezvous != null);
        Settings settings =
                Settings.of(variables.without(placement.outerVariables()).all());
        placement.warnings().forEach(Log::warn);
        if (placement.rank() == 0 || rendezvous == null) {
            KnownVariables.warnings(variables, settings.backend()).forEach(Log::warn);
        }
        return join(placement, settings, rendezvous, observer);
    }

    /** Joins without warning of any variable. */
    static Group joinQuietly(Map<String, String> environment) {
        return join(
                LauncherEnvironment.place(new Variables(environment), false), Settings.of(environment), null, _ -> {});
    }

    private static Group join(
            Placement placement, Settings settings, @Nullable Rendezvous rendezvous, Consumer<Group> observer) {
        AlgorithmRules rules = AlgorithmRules.of(settings.variables());
        BackendProvider provider = Backends.find(settings.backend());
        SharedFolder folder = new SharedFolder(settings.shmFolder());
        List<Transport> transports = Transports.open(settings, folder);
        if (placement.size() == 1) {
            transports.forEach(Transport::close);
            return new Job(settings, rules, provider, MemberTable.alone(), null, observer).createWorld(1);
        }
        RendezvousClient.Result met;
        try {
            met = RendezvousClient.meet(placement, settings, settings.shared(rules.toString()), rendezvous);
        } catch (RuntimeException e) {
            transports.forEach(Transport::close);
            throw e;
        }
        MemberTable table = new MemberTable(met.members(), placement.rank());
        boolean sharesMemory = settings.transports().contains("shm")
                && met.members().stream().filter(table.own()::sharesHostWith).count() > 1;
        Job.Network network = new Job.Network(
                new ControlService(met.server(), table, settings),
                transports,
                sharesMemory ? folder : null,
                met.close());
        return new Job(settings, rules, provider, table, network, observer).createWorld(met.job());
    }
}
