package dev.ringway.gpu;

import dev.ringway.Group;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Runs scenarios by name as the ranks of a job, on whatever GPU the process sees. The first argument is a number of
 * ranks to run as threads, or 0 to be one rank of the launcher's job.
 */
final class Scenarios {
    private static final Map<String, Consumer<TestGroups>> ALL = Map.ofEntries(
            Map.entry("memory", DeviceScenarios::memory),
            Map.entry("streams", DeviceScenarios::streams),
            Map.entry("dlpack", DeviceScenarios::dlpack),
            Map.entry("leak", DeviceScenarios::leak),
            Map.entry("allocation", DeviceScenarios::allocation),
            Map.entry("direct", rig -> CallScenarios.route(rig, true)),
            Map.entry("staged", rig -> CallScenarios.route(rig, false)),
            Map.entry("conformance", CallScenarios::conformance),
            Map.entry("ordered", CallScenarios::orderedConformance),
            Map.entry("tiles", CallScenarios::tiles),
            Map.entry("bias", CallScenarios::bias),
            Map.entry("forms", CallScenarios::forms),
            Map.entry("batch", CallScenarios::batch),
            Map.entry("graph", CallScenarios::graph),
            Map.entry("registration", CallScenarios::registration),
            Map.entry("refusals", CallScenarios::refusals),
            Map.entry("lists", CallScenarios::lists),
            Map.entry("lateReceive", CallScenarios::lateReceive),
            Map.entry("earlyClose", CallScenarios::earlyClose),
            Map.entry("halo", WindowScenarios::halo),
            Map.entry("access", WindowScenarios::access),
            Map.entry("kernels", WindowScenarios::kernels),
            Map.entry("lossInWindow", WindowScenarios::loss),
            Map.entry("queries", NcclScenarios::queries),
            Map.entry("encryption", NcclScenarios::encryption),
            Map.entry("suspend", NcclScenarios::suspend),
            Map.entry("options", NcclScenarios::options),
            Map.entry("lendAndAdopt", NcclScenarios::lendAndAdopt),
            Map.entry("placement", FailureScenarios::placement),
            Map.entry("failedChild", FailureScenarios::failedChild),
            Map.entry("lossInConnect", FailureScenarios::lossInConnect),
            Map.entry("mismatch", FailureScenarios::mismatch),
            Map.entry("timeout", FailureScenarios::timeout),
            Map.entry("loss", FailureScenarios::loss),
            Map.entry("busy", FailureScenarios::busy),
            Map.entry("lossInGraph", FailureScenarios::lossInGraph),
            Map.entry("libraryError", FailureScenarios::libraryError));

    private static final Logger LOG = Logger.getLogger("dev.ringway");

    private Scenarios() {}

    /** Prints the call by which each communicator is made. */
    static void showSetUps() {
        LOG.setLevel(Level.ALL);
        LOG.setFilter(entry -> {
            if (entry.getMessage().contains("made a communicator")) {
                System.out.println(entry.getMessage());
            }
            return true;
        });
    }

    public static void main(String[] arguments) {
        showSetUps();
        int threads = Integer.parseInt(arguments[0]);
        List<String> names = List.of(arguments).subList(1, arguments.length);
        if (threads > 0) {
            Group.runLocal(threads, group -> run(group, names));
        } else {
            try (Group world = Group.join()) {
                run(world, names);
            }
        }
        System.out.println("all passed");
    }

    private static void run(Group group, List<String> names) {
        for (String name : names) {
            long start = System.nanoTime();
            try (TestGroups rig = new TestGroups(group)) {
                ALL.get(name).accept(rig);
            }
            System.out.printf("rank %d passed %s in %.1f s%n", group.rank(), name, (System.nanoTime() - start) / 1e9);
        }
    }
}
