package mpi;

import dev.ringway.GroupConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;

/** What {@code MPI.Init} takes from its process: the settings, the arguments and the facts about the job. */
final class Startup {
    /** MPI has no time-outs, and its programs let a rank wait for hours while another computes. */
    private static final String TIMEOUT = "24h";

    /** MPJ Express buffers messages of up to this size, and some of its programs would deadlock with less. */
    private static final String EAGER_LIMIT = "128K";

    private static final Set<String> MPJ_DEVICES = Set.of("smpdev", "niodev", "hybdev", "mxdev", "native");
    private static final int MPJ_ARGUMENTS = 3;

    private Startup() {}

    static GroupConfig config() {
        GroupConfig config = GroupConfig.fromEnvironment();
        return withDefault(withDefault(config, "RINGWAY_TIMEOUT", TIMEOUT), "RINGWAY_EAGER_LIMIT", EAGER_LIMIT);
    }

    private static GroupConfig withDefault(GroupConfig config, String variable, String value) {
        return config.settings().getOrDefault(variable, "").isBlank() ? config.with(variable, value) : config;
    }

    /** Drops the rank, the configuration and the device that the launcher of MPJ Express puts first. */
    static String[] ownArguments(String[] args) {
        boolean prefixed = args.length >= MPJ_ARGUMENTS && MPJ_DEVICES.contains(args[2]) && args[0].matches("\\d+");
        return prefixed ? Arrays.copyOfRange(args, MPJ_ARGUMENTS, args.length) : args;
    }

    /** Returns the kernel's name for this host. Asking {@code InetAddress} would fail where that does not resolve. */
    static String hostName() {
        try {
            Path name = Path.of("/proc/sys/kernel/hostname");
            return Files.exists(name)
                    ? Files.readAllLines(name).getFirst()
                    : InetAddress.getLocalHost().getHostName();
        } catch (IOException e) {
            throw new MPIException(e);
        }
    }

    /** Sets the predefined attributes and hints. Those that start with {@code ompi_} are Open MPI's own. */
    static void describe(Comm world, Info environment) {
        world.attributes.predefine(MPI.TAG_UB, Integer.MAX_VALUE);
        world.attributes.predefine(MPI.HOST, MPI.PROC_NULL);
        world.attributes.predefine(MPI.IO, MPI.ANY_SOURCE);
        world.attributes.predefine(MPI.WTIME_IS_GLOBAL, 0);
        world.attributes.predefine(MPI.APPNUM, 0);
        world.attributes.predefine(MPI.LASTUSEDCODE, MPI.ERR_LASTCODE);
        world.attributes.predefine(MPI.UNIVERSE_SIZE, world.getSize());
        StackTraceElement[] callers = new Throwable().getStackTrace();
        environment.set("command", callers[callers.length - 1].getClassName());
        environment.set("maxprocs", Integer.toString(world.getSize()));
        environment.set("host", hostName());
        environment.set("arch", System.getProperty("os.arch"));
        environment.set("wdir", System.getProperty("user.dir"));
        environment.set("thread_level", "MPI_THREAD_MULTIPLE");
        environment.set("ompi_np", Integer.toString(world.getSize()));
        environment.set("ompi_num_apps", "1");
        environment.set("ompi_first_rank", "0");
    }
}
