import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import java.util.Arrays;
import java.util.List;
import mpi.MPI;

/**
 * Times allreduce and ping-pong on arrays of doubles between two ranks, and prints the median microseconds of a call or
 * a round trip. With the argument {@code ringway} it times Ringway's own calls and Open MPI's dialect too, in turns.
 * Without it, it uses only what MPJ Express has, so the same class runs there.
 */
public class Calls {
    static final int[] COUNTS = {1, 128, 8 << 10, 128 << 10, 2 << 20};
    static final int TURNS = 41;
    static final double TURN_SECONDS = 0.002;

    /** A way to make the two calls some number of times. */
    interface Way {
        void allReduce(double[] in, double[] out, int times);

        void pingPong(double[] data, int rank, int times);
    }

    static class Mpj implements Way {
        @Override
        public void allReduce(double[] in, double[] out, int times) {
            for (int i = 0; i < times; i++) {
                MPI.COMM_WORLD.Allreduce(in, 0, out, 0, in.length, MPI.DOUBLE, MPI.SUM);
            }
        }

        @Override
        public void pingPong(double[] data, int rank, int times) {
            for (int i = 0; i < 2 * times; i++) {
                if (i % 2 == rank) {
                    MPI.COMM_WORLD.Send(data, 0, data.length, MPI.DOUBLE, 1 - rank, 0);
                } else {
                    MPI.COMM_WORLD.Recv(data, 0, data.length, MPI.DOUBLE, 1 - rank, 0);
                }
            }
        }
    }

    static class OpenMpi implements Way {
        @Override
        public void allReduce(double[] in, double[] out, int times) {
            for (int i = 0; i < times; i++) {
                MPI.COMM_WORLD.allReduce(in, out, in.length, MPI.DOUBLE, MPI.SUM);
            }
        }

        @Override
        public void pingPong(double[] data, int rank, int times) {
            for (int i = 0; i < 2 * times; i++) {
                if (i % 2 == rank) {
                    MPI.COMM_WORLD.send(data, data.length, MPI.DOUBLE, 1 - rank, 0);
                } else {
                    MPI.COMM_WORLD.recv(data, data.length, MPI.DOUBLE, 1 - rank, 0);
                }
            }
        }
    }

    static class Own implements Way {
        final Group world = Group.join(GroupConfig.fromEnvironment());

        @Override
        public void allReduce(double[] in, double[] out, int times) {
            for (int i = 0; i < times; i++) {
                world.allReduce(Buffer.of(in), Buffer.of(out), ReduceOp.SUM);
            }
        }

        @Override
        public void pingPong(double[] data, int rank, int times) {
            for (int i = 0; i < 2 * times; i++) {
                if (i % 2 == rank) {
                    world.send(Buffer.of(data), 1 - rank, 0);
                } else {
                    world.receive(Buffer.of(data), 1 - rank, 0);
                }
            }
        }

        static void compare() {
            Own own = new Own();
            measure(List.of(new Mpj(), new OpenMpi(), own));
            own.world.close();
        }
    }

    public static void main(String[] arguments) {
        if (Arrays.asList(MPI.Init(arguments)).contains("ringway")) {
            Own.compare();
        } else {
            measure(List.of(new Mpj()));
        }
        MPI.Finalize();
    }

    static void measure(List<Way> ways) {
        // The first passes are for the compiler, which has no core to itself.
        for (boolean prints : new boolean[] {false, false, false, true}) {
            for (String call : List.of("allreduce", "ping-pong")) {
                for (int count : COUNTS) {
                    String medians = measure(ways, call.equals("allreduce"), count);
                    if (prints && MPI.COMM_WORLD.Rank() == 0) {
                        System.out.println(call + " " + (long) count * Double.BYTES + medians);
                    }
                }
            }
        }
    }

    static String measure(List<Way> ways, boolean reduces, int count) {
        double[] in = new double[count];
        double[] out = new double[count];
        Arrays.setAll(in, i -> i + MPI.COMM_WORLD.Rank());
        int turns = count < 1 << 20 ? TURNS : TURNS / 4;
        double[][] seconds = new double[ways.size()][turns];
        int[] times = {1};
        for (int turn = -turns / 4; turn < turns; turn++) {
            double last = 0;
            for (int i = 0; i < ways.size(); i++) {
                int way = Math.floorMod(i + turn, ways.size());
                MPI.COMM_WORLD.Barrier();
                long start = System.nanoTime();
                if (reduces) {
                    ways.get(way).allReduce(in, out, times[0]);
                } else {
                    ways.get(way).pingPong(in, MPI.COMM_WORLD.Rank(), times[0]);
                }
                last = (System.nanoTime() - start) / 1e9 / times[0];
                seconds[way][Math.max(turn, 0)] = last;
            }
            times[0] = (int) Math.clamp(TURN_SECONDS / last, 1, 4.0 * times[0]);
            MPI.COMM_WORLD.Bcast(times, 0, 1, MPI.INT, 0);
        }
        StringBuilder medians = new StringBuilder();
        for (double[] ofWay : seconds) {
            Arrays.sort(ofWay);
            medians.append(String.format(" %.3f", ofWay[turns / 2] * 1e6));
        }
        return medians.toString();
    }
}
