package dev.ringway.cli;

import dev.ringway.cli.launch.LaunchOption;
import dev.ringway.cli.launch.LaunchOptions;
import dev.ringway.internal.bootstrap.JobInspector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Implements {@code ringway status}. */
@Command(
        name = "status",
        description = "Shows where each rank of your jobs on this host is, or of the job at --master.")
final class StatusCommand implements Callable<Integer> {
    @Option(
            names = "--master",
            paramLabel = "HOST:PORT",
            description = "The job's MASTER_ADDR and MASTER_PORT. It needs the job's token too.")
    private @Nullable String master;

    @Override
    public Integer call() throws IOException {
        if (master != null) {
            LaunchOptions options = new LaunchOptions();
            options.set(LaunchOption.MASTER, master);
            try {
                show(JobInspector.ask(options.master(), System.getenv()), master);
            } catch (IOException e) {
                throw new IOException("cannot ask the job at " + master + ": " + e.getMessage(), e);
            }
            return 0;
        }
        Set<Long> shown = new HashSet<>();
        List<JobInspector.RankProcess> answered = new ArrayList<>();
        List<JobInspector.RankProcess> ranks = JobInspector.ranksOnThisHost();
        for (JobInspector.RankProcess rank : ranks) {
            try {
                JobInspector.ask(rank, job -> !shown.contains(job)).ifPresent(report -> {
                    if (report.text().isEmpty()) {
                        System.out.println("pid " + rank.pid() + " has no group of several ranks in job "
                                + Long.toHexString(report.job())
                                + ": it is alone, or is late and waits to be admitted");
                        answered.add(rank);
                    } else {
                        shown.add(report.job());
                        show(report, "pid " + rank.pid());
                    }
                });
            } catch (IOException | IllegalArgumentException e) {
                System.out.println("pid " + rank.pid() + " cannot be asked: " + e.getMessage());
            }
        }
        if (ranks.isEmpty()) {
            System.out.println("No job of yours is running on this host. For one elsewhere, give --master HOST:PORT.");
        }
        return shown.isEmpty() && answered.isEmpty() ? 1 : 0;
    }

    private static void show(JobInspector.Report report, String source) {
        System.out.println("job " + Long.toHexString(report.job()) + ", as seen from " + source);
        System.out.println(report.text());
    }
}
