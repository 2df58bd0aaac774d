package dev.ringway.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.Probe;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SignalsTest {
    private static final String CRASH_REPORTER = """
            #include <signal.h>
            #include <unistd.h>
            static void report(int number) { _exit(number); }
            __attribute__((constructor)) void take(void) { signal(SIGSEGV, report); signal(SIGBUS, report); }
            """;

    @Test
    void theJvmOutlivesALibraryThatTakesItsHandlers(@TempDir Path folder) {
        Probe.library(CRASH_REPORTER, folder.resolve("libreporter.so"));
        Map<String, String> variables = Map.of("RINGWAY_LIBRARY_PATH", folder.toString(), "UCX_DEBUG_SIGNO", "1");
        assertThat(Child.run(Child.java(List.of(), Host.class, "kept"), variables))
                .contains("alive with UCX_ERROR_SIGNALS= UCX_DEBUG_SIGNO=1");
        try (Child unprotected = new Child(Child.java(List.of(), Host.class, "bare"), variables)) {
            assertThat(unprotected.awaitExit()).isEqualTo(11);
        }
    }

    static final class Host {
        public static void main(String[] arguments) {
            MethodHandle take = Library.named("Reporter", "libreporter.so")
                    .installedBy("gcc")
                    .load(System::getenv)
                    .function("take", "v()");
            Runnable call = () -> {
                try {
                    take.invokeExact();
                } catch (Throwable e) {
                    throw C.rethrow(e);
                }
            };
            if (arguments[0].equals("kept")) {
                Signals.keepDuring(call);
            } else {
                call.run();
            }
            try {
                System.out.println(descend(0));
            } catch (StackOverflowError expected) {
                System.out.println("alive with UCX_ERROR_SIGNALS=" + Libc.getenv("UCX_ERROR_SIGNALS")
                        + " UCX_DEBUG_SIGNO=" + Libc.getenv("UCX_DEBUG_SIGNO"));
            }
        }

        private static long descend(long depth) {
            return depth < 0 ? 0 : descend(depth + 1) + 1;
        }
    }
}
