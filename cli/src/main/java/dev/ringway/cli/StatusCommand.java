package dev.ringway.cli;

import dev.ringway.cli.launch.LaunchOption;
import dev.ringway.cli.launch.LaunchOptions;
import dev.ringway.internal.bootstrap.JobInspector;
import dev.ringway.internal.support.TextFormat;
import java.io.IOException;
import java.time.Duration;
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
        description =
                "Shows where each rank of your jobs on this host is, or of the job at --master, and which rank is slow.")
final class StatusCommand implements Callable<Integer> {
    private enum Format {
        TEXT,
        JSON
    }

    @Option(
            names = "--master",
            paramLabel = "HOST:PORT",
            description = "The job's MASTER_ADDR and MASTER_PORT. It needs the job's token and RINGWAY_TLS too.")
    private @Nullable String master;

    @Option(
            names = "--window",
            paramLabel = "TIME",
            description = "How long to time the job's calls; default 1s, and 0 not at all.")
    private String window = "1s";

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "One of: text, json. The latter is an array with an object for each job.")
    private Format format = Format.TEXT;

    private final List<String> jsonReports = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        JobInspector.Question question = new JobInspector.Question(parseWindow(), format == Format.JSON);
        boolean answered = master != null ? askMaster(master, question) : askThisHost(question);
        if (format == Format.JSON) {
            System.out.println("[" + String.join(",\n", jsonReports) + "]");
        }
        return answered ? 0 : 1;
    }

    private Duration parseWindow() {
        try {
            return window.strip().matches("0+s?") ? Duration.ZERO : TextFormat.parseDuration(window);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("--window " + window + " is not valid: " + e.getMessage(), e);
        }
    }

    private boolean askMaster(String address, JobInspector.Question question) throws IOException {
        LaunchOptions options = new LaunchOptions();
        options.set(LaunchOption.MASTER, address);
        try {
            show(JobInspector.ask(options.master(), System.getenv(), question), address);
            return true;
        } catch (IOException e) {
            throw new IOException("cannot ask the job at " + address + ": " + e.getMessage(), e);
        }
    }

    private boolean askThisHost(JobInspector.Question question) {
        Set<Long> shown = new HashSet<>();
        boolean answered = false;
        List<JobInspector.RankProcess> ranks = JobInspector.ranksOnThisHost();
        for (JobInspector.RankProcess rank : ranks) {
            try {
                JobInspector.Report report = JobInspector.ask(rank, job -> !shown.contains(job), question)
                        .orElse(null);
                if (report != null && show(report, "pid " + rank.pid())) {
                    shown.add(report.job());
                }
                answered = true;
            } catch (IOException | IllegalArgumentException e) {
                remark("pid " + rank.pid() + " cannot be asked: " + e.getMessage());
            }
        }
        if (ranks.isEmpty()) {
            remark("No job of yours is running on this host. For one elsewhere, give --master HOST:PORT.");
        }
        return answered;
    }

    /** Shows a report, and returns false if its rank knows nothing of the job. */
    private boolean show(JobInspector.Report report, String source) {
        String job = "job " + Long.toHexString(report.job());
        if (report.text().isEmpty()) {
            remark(source + " is alone in " + job + ", or is late and waits to be admitted");
        } else if (format == Format.JSON) {
            jsonReports.add(report.text());
        } else {
            System.out.println(job + ", as seen from " + source + "\n" + report.text());
        }
        return !report.text().isEmpty();
    }

    private void remark(String text) {
        (format == Format.JSON ? System.err : System.out).println(text);
    }
}
