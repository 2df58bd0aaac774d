package dev.ringway.spark;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.resource.ResourceProfile;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The driver's check that all partitions of an RDD can run at once. Spark's own check polls every 15 seconds, and gives
 * up only after ten minutes.
 */
final class Slots {
    private static final String MAX_WAIT_SETTING = "spark.scheduler.maxRegisteredResourcesWaitingTime";
    private static final Duration MAX_WAIT = Duration.ofMinutes(10);
    private static final Duration START_UP = Duration.ofSeconds(30);
    private static final Duration MAX_SILENCE = Duration.ofSeconds(7);
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Pattern LOCAL_CLUSTER = Pattern.compile("local-cluster\\[\\s*(\\d+)\\s*,\\s*(\\d+)\\s*,.*");

    private final SparkContext spark;
    private final SparkConf conf;
    private final ResourceProfile profile;
    private final int needed;

    Slots(RDD<?> rdd) {
        this.spark = rdd.context();
        this.conf = spark.getConf();
        this.profile = profileOf(rdd);
        this.needed = rdd.getNumPartitions();
    }

    /** Returns once there are enough slots, and throws as soon as it is plain that there will not be. */
    void require() {
        if (!spark.isLocal() && conf.getBoolean("spark.dynamicAllocation.enabled", false)) {
            throw new IllegalArgumentException("a group needs a barrier stage, which Spark does not run with dynamic"
                    + " allocation; set spark.dynamicAllocation.enabled=false");
        }
        if (present() >= needed) {
            return;
        }
        if (spark.isLocal()) {
            throw shortage("the master " + spark.master() + " has " + present(), present(), "give it more cores");
        }
        OptionalInt planned =
                profile.id() == ResourceProfile.DEFAULT_RESOURCE_PROFILE_ID() ? planned(conf) : OptionalInt.empty();
        if (planned.isPresent() && planned.getAsInt() < needed) {
            throw shortage(
                    "the application asks for only " + planned.getAsInt(),
                    planned.getAsInt(),
                    "ask for more executors or cores");
        }
        if (conf.contains(MAX_WAIT_SETTING)) {
            await(Duration.ofMillis(conf.getTimeAsMs(MAX_WAIT_SETTING)));
        } else if (planned.isPresent() || present() == 0) {
            // A cluster manager may take minutes to find hosts and pull an image, so the wait is long.
            await(MAX_WAIT);
        } else {
            // No number of executors was asked for, so those that came at the start are all there will be.
            await(START_UP.minusMillis(System.currentTimeMillis() - spark.startTime()));
        }
    }

    private void await(Duration limit) {
        long start = System.nanoTime();
        boolean warned = false;
        for (int present = present(); present < needed; present = present()) {
            if (System.nanoTime() - start >= limit.toNanos()) {
                throw shortage(
                        "the executors that have started have " + present,
                        present,
                        "add executors, or raise " + MAX_WAIT_SETTING + " if more are on their way");
            }
            if (!warned && System.nanoTime() - start >= MAX_SILENCE.toNanos()) {
                warned = true;
                System.getLogger("dev.ringway")
                        .log(
                                System.Logger.Level.WARNING,
                                "a group of " + needed + " ranks waits for executors, which so far have " + present
                                        + " task slots");
            }
            try {
                Thread.sleep(POLL);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("interrupted while waiting for " + needed + " task slots", e);
            }
        }
    }

    /** Returns the scheduler's own count, which allows for each task's cores and GPUs. */
    private int present() {
        return spark.maxNumConcurrentTasks(profile);
    }

    /** Returns the most slots that an application's cores will make, if its settings tell. */
    static OptionalInt planned(SparkConf conf) {
        String master = conf.get("spark.master");
        double taskCores = conf.getDouble("spark.task.cpus", 1);
        Matcher localCluster = LOCAL_CLUSTER.matcher(master);
        if (localCluster.matches()) {
            return OptionalInt.of(
                    Integer.parseInt(localCluster.group(1)) * fit(Integer.parseInt(localCluster.group(2)), taskCores));
        }
        if (master.startsWith("spark://") && conf.contains("spark.cores.max")) {
            return OptionalInt.of(fit(conf.getInt("spark.cores.max", 0), taskCores));
        }
        if (master.equals("yarn") || master.startsWith("k8s://")) {
            return OptionalInt.of(conf.getInt("spark.executor.instances", 2)
                    * fit(conf.getInt("spark.executor.cores", 1), taskCores));
        }
        return OptionalInt.empty();
    }

    // A task may take a fraction of a core, which a double holds only roughly.
    private static int fit(int cores, double taskCores) {
        return (int) (cores / taskCores + 1e-6);
    }

    /** Returns the resources of the stage that an RDD is in, which any RDD of that stage may name. */
    private static ResourceProfile profileOf(RDD<?> last) {
        Set<Integer> seen = new HashSet<>();
        Queue<RDD<?>> stage = new ArrayDeque<>();
        for (RDD<?> rdd = last; rdd != null; rdd = stage.poll()) {
            if (rdd.getResourceProfile() != null) {
                return rdd.getResourceProfile();
            }
            for (Dependency<?> parent : CollectionConverters.asJava(rdd.dependencies())) {
                if (parent instanceof NarrowDependency && seen.add(parent.rdd().id())) {
                    stage.add(parent.rdd());
                }
            }
        }
        return last.context().resourceProfileManager().defaultResourceProfile();
    }

    private IllegalArgumentException shortage(String supply, int slots, String remedy) {
        return new IllegalArgumentException("the ranks of a group all run at once, so " + needed
                + (needed == 1 ? " partition needs 1 task slot" : " partitions need " + needed + " task slots")
                + ", but " + supply + "; " + (slots > 0 ? "call repartition(" + slots + ") first, or " : "") + remedy);
    }
}
