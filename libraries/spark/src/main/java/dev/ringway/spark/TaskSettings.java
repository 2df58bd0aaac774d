package dev.ringway.spark;

import dev.ringway.GroupConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.BarrierTaskInfo;
import org.apache.spark.SparkEnv;
import org.apache.spark.resource.ResourceInformation;
import scala.Tuple2;

/** Turns what Spark knows of a task into the settings of its group. */
final class TaskSettings {
    private static final String PREFIX = "spark.ringway.";

    /** Each of these has Spark encrypt its own traffic. */
    private static final List<String> ENCRYPTION =
            List.of("spark.network.crypto.enabled", "spark.ssl.rpc.enabled", "spark.authenticate.enableSaslEncryption");

    private TaskSettings() {}

    /** Returns this executor's environment, overridden by the application's {@code spark.ringway} properties. */
    static GroupConfig ofExecutor() {
        GroupConfig config = GroupConfig.fromEnvironment();
        if (ENCRYPTION.stream().anyMatch(property -> SparkEnv.get().conf().getBoolean(property, false))) {
            config = config.withTls(true);
        }
        for (Tuple2<String, String> property : SparkEnv.get().conf().getAllWithPrefix(PREFIX)) {
            config = config.with(variableOf(property._1()), property._2());
        }
        return config;
    }

    /** Returns {@code RINGWAY_SHM_DIR} for {@code shmDir}, {@code shm.dir} or {@code shm_dir}. */
    static String variableOf(String property) {
        return "RINGWAY_"
                + property.replaceAll("(?<=[a-z0-9])(?=[A-Z])|[.-]", "_").toUpperCase(Locale.ROOT);
    }

    /** Adds the task's rank and size, replacing any that the executor inherited from whatever launched it. */
    static GroupConfig place(GroupConfig config, BarrierTaskContext task) {
        List<String> executors =
                Stream.of(task.getTaskInfos()).map(BarrierTaskInfo::address).toList();
        GroupConfig placed = config.withRank(task.partitionId(), task.numPartitions())
                .with("LOCAL_RANK", "")
                .with("LOCAL_WORLD_SIZE", areAllHere(executors) ? Integer.toString(task.numPartitions()) : "");
        ResourceInformation gpus = task.resourcesJMap().get("gpu");
        return gpus == null || gpus.addresses().length == 0
                ? placed
                : placed.withLocalRank(ordinalOf(gpus.addresses()[0], System.getenv()));
    }

    /**
     * Returns whether executors, given as {@code host:port}, are all on this host, so that the ranks need to listen on
     * loopback only. One host name is not proof: behind NAT, the driver sees many containers at the same address.
     */
    static boolean areAllHere(List<String> executors) {
        if (executors.stream().distinct().count() == 1) {
            return true;
        }
        List<String> hosts = executors.stream()
                .map(executor -> executor.replaceFirst(":\\d+$", ""))
                .distinct()
                .toList();
        return hosts.size() == 1 && isThisHost(hosts.getFirst());
    }

    private static boolean isThisHost(String host) {
        try {
            InetAddress address = InetAddress.getByName(host);
            return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
        } catch (IOException unknown) {
            return false;
        }
    }

    /** Returns the number, among the GPUs that this process sees, of the one that Spark knows by an address. */
    static int ordinalOf(String address, Map<String, String> environment) {
        if (address.matches("[0-9]{1,4}")) {
            return Integer.parseInt(address);
        }
        for (String variable : List.of("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES")) {
            int position = List.of(
                            environment.getOrDefault(variable, "").strip().split("\\s*,\\s*"))
                    .indexOf(address);
            if (position >= 0) {
                return position;
            }
        }
        throw new IllegalArgumentException("Spark gave this task the GPU " + address + ", which is neither a number nor"
                + " listed in CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES; list it there, or have the discovery script"
                + " print the GPUs' numbers");
    }
}
