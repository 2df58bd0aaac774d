package dev.ringway.cli.launch;

import dev.ringway.internal.support.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Collection;
import java.util.stream.Collectors;

/**
 * A shell that cleans up if the launcher is killed. It learns the ranks' process ids through a pipe. When the pipe
 * closes, it ends those that are left, with their descendants, and deletes the launcher's folder. Unlike code inside a
 * rank, this also works on ranks that are stopped or stuck. It sends signals for the launcher too, as Java can send
 * only two kinds. Any thread may use it.
 */
final class Watchdog implements AutoCloseable {
    private static final String SCRIPT = """
            trap '' %s QUIT
            family() {
              for id; do echo "$id"; family $(cat /proc/"$id"/task/*/children); done
            }
            while read -r command words; do
              if [ "$command" = ranks ]; then ranks=$words; else kill -s "$command" $ranks; fi
            done
            if [ -n "$ranks" ]; then
              all=$(family $ranks)
              kill -s TERM $all
              sleep 2
              kill -s KILL $all
            fi
            [ ! -d "$1" ] || rm -rf "$1"
            """.replace("%s", String.join(" ", Signals.FORWARDED));

    /** A folder that is deleted afterwards, if it has been made. */
    final Path folder =
            Path.of(System.getProperty("java.io.tmpdir"), "ringway-" + Long.toHexString(new SecureRandom().nextLong()));

    private final Process shell;

    Watchdog() throws IOException {
        shell = new ProcessBuilder("/bin/sh", "-c", SCRIPT, "ringway-watchdog", folder.toString())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    /** Says which ranks are running now. The id of one that has ended could soon be another process's. */
    void watch(Collection<RankProcess> running) {
        tell(running.stream().map(rank -> " " + rank.process.pid()).collect(Collectors.joining("", "ranks", "")));
    }

    /** Sends a signal, such as {@code USR1}, to the ranks that are running. */
    void signalRanks(String signal) {
        tell(signal);
    }

    private synchronized void tell(String line) {
        try {
            shell.outputWriter().append(line).append('\n').flush();
        } catch (IOException ended) {
            System.err.println("ringway: the watchdog process has ended, so signals no longer reach the ranks");
        }
    }

    @Override
    public void close() throws IOException {
        shell.getOutputStream().close();
        Uninterruptibles.await(Duration.ofSeconds(10), shell::waitFor);
    }
}
