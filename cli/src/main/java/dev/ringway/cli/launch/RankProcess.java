package dev.ringway.cli.launch;

import java.util.List;

/** One rank that the launcher has started, and the threads that forward its output. */
final class RankProcess {
    final int number;
    final Process process;
    private final OutputForwarder out;
    private final OutputForwarder err;

    RankProcess(int number, Process process, MergedOutput.Source out, MergedOutput.Source err) {
        this.number = number;
        this.process = process;
        this.out = new OutputForwarder(process.getInputStream(), out);
        this.err = new OutputForwarder(process.getErrorStream(), err);
    }

    /** Waits for the last output of a rank that has ended. */
    void drain() {
        out.drain();
        err.drain();
    }

    /** Returns the last lines of its standard error. */
    List<String> lastWords() {
        return err.tail();
    }

    boolean failedBecauseOfAnother() {
        return lastWords().stream().anyMatch(line -> line.matches(".*CollectiveException: (PEER_LOST|ABORTED).*"));
    }

    /** Returns whether it failed in a way that ends the job on every rank. */
    boolean failedWithItsJob() {
        return lastWords().stream().anyMatch(line -> line.matches(".*CollectiveException: (ABORTED|MISMATCH).*"))
                || cameTooLate();
    }

    /** Returns whether it was a late rank, and was turned away by a job that was ending. */
    boolean cameTooLate() {
        return lastWords().stream().anyMatch(line -> line.contains("was refused: the job has ended"));
    }

    boolean threw() {
        return lastWords().stream().anyMatch(line -> line.startsWith(OutputForwarder.UNCAUGHT));
    }

    String describeExit() {
        int status = process.exitValue();
        return "rank " + number + " (pid " + process.pid() + ") "
                + (status > 128 && status < 160
                        ? "ended with status " + status + " (signal " + (status - 128) + ")"
                        : "exited with status " + status);
    }
}
