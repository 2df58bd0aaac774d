import dev.ringway.Buffer;
import dev.ringway.Elastic;
import dev.ringway.ReduceOp;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Times the recovery from a kill, on 4 ranks with 1 MiB of state, which each step sums. Whenever the group has been
 * whole for a while, the next rank in turn has itself sent SIGKILL in the middle of its steps. A time runs from just
 * before the {@code kill} command starts until the survivors have committed a step, while the replacement's JVM starts
 * beside them. The times are kept in the state, as no rank lives to the end.
 */
public class Recovery {
    private static final long STEPS_BETWEEN_KILLS = 300;

    // The places in the ledger. The times follow them.
    private static final int KILLS = 0;
    private static final int WHOLE_STEPS = 1;
    private static final int KILLED_AT = 2;
    private static final int SHRUNK_STEPS = 3;
    private static final int TIMES = 4;

    public static void main(String[] arguments) throws IOException {
        int kills = Integer.parseInt(arguments[0]);
        float[] model = new float[1 << 18];
        long[] ledger = new long[TIMES + kills];
        Elastic.run(List.of(Buffer.of(model), Buffer.of(ledger)), (group, _) -> {
            long now = System.currentTimeMillis();
            if (ledger[WHOLE_STEPS] == STEPS_BETWEEN_KILLS + 1
                    && group.size() == 4
                    && group.rank() == ledger[KILLS] % 4) {
                new ProcessBuilder("kill", "-KILL", "" + ProcessHandle.current().pid()).start();
            }
            group.allReduce(Buffer.of(model), ReduceOp.SUM);
            long latest = group.allReduce(now, ReduceOp.MAX);
            if (group.size() == 4 && ledger[WHOLE_STEPS]++ == STEPS_BETWEEN_KILLS) {
                ledger[KILLED_AT] = latest;
                ledger[SHRUNK_STEPS] = 0;
            } else if (group.size() < 4 && ledger[SHRUNK_STEPS]++ == 1) {
                // The start of the survivors' second step shows that their first has been committed.
                ledger[TIMES + (int) ledger[KILLS]++] = latest - ledger[KILLED_AT];
                ledger[WHOLE_STEPS] = 0;
            }
            return ledger[KILLS] < kills;
        });
        long[] millis = Arrays.stream(ledger).skip(TIMES).sorted().toArray();
        System.out.printf(
                Locale.ROOT,
                "recovery from %d kills: median %d ms, from %d to %d%n",
                kills,
                millis[kills / 2],
                millis[0],
                millis[kills - 1]);
    }
}
