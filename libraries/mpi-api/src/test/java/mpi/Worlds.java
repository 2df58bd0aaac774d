package mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.GroupConfig;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Runs ranks as threads, each with a world of its own in place of the one that a process has. */
final class Worlds {
    private Worlds() {}

    static void run(int size, Consumer<Intracomm> body) {
        run(size, GroupConfig.fromEnvironment().withTimeout(Duration.ofSeconds(60)), body);
    }

    static void run(int size, GroupConfig config, Consumer<Intracomm> body) {
        dev.ringway.Group.runLocal(size, config, group -> {
            Session session = new Session(group.duplicate());
            Intracomm world = new Intracomm();
            world.bind(session.world);
            try {
                body.accept(world);
            } catch (Throwable e) {
                // This makes the failure the one that runLocal reports.
                group.abort(e);
                e.printStackTrace();
                session.abort(e);
                throw e;
            } finally {
                session.end();
            }
        });
    }

    static int[] ints(int count, IntUnaryOperator value) {
        return IntStream.range(0, count).map(value).toArray();
    }

    static void assertFails(int errorClass, String text, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(text)
                .isInstanceOfSatisfying(
                        MPIException.class, e -> assertThat(e.getErrorClass()).isEqualTo(errorClass));
    }
}
