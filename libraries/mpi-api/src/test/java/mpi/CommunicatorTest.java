package mpi;

import static mpi.Worlds.assertFails;
import static mpi.Worlds.ints;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Function;
import org.junit.jupiter.api.Test;

class CommunicatorTest {
    private static int[] worldRanks(Comm comm, Comm world) {
        int[] ranks = new int[comm.getSize()];
        comm.allGather(new int[] {world.getRank()}, 1, MPI.INT, ranks, 1, MPI.INT);
        assertThat(Group.translateRanks(comm.getGroup(), ints(ranks.length, i -> i), world.getGroup()))
                .isEqualTo(ranks);
        return ranks;
    }

    @Test
    void groupsAreOrderedSets() {
        Group all = new Group(ints(8, i -> i), 5);
        Function<Group, int[]> members = group -> Group.translateRanks(group, ints(group.getSize(), i -> i), all);
        Group odd = all.rangeIncl(new int[][] {{7, 0, -2}});
        Group low = all.rangeExcl(new int[][] {{4, 7, 1}});
        assertThat(members.apply(Group.union(odd, low))).containsExactly(7, 5, 3, 1, 0, 2);
        assertThat(members.apply(Group.intersection(odd, low))).containsExactly(3, 1);
        assertThat(members.apply(Group.difference(odd, low))).containsExactly(7, 5);
        assertThat(Group.union(MPI.GROUP_EMPTY, odd).getRank()).isEqualTo(1);
        assertThat(low.getRank()).isEqualTo(MPI.UNDEFINED);
        assertThat(Group.compare(odd, all.excl(new int[] {0, 2, 4, 6}))).isEqualTo(MPI.SIMILAR);
        assertThat(Group.compare(odd, low)).isEqualTo(MPI.UNEQUAL);
        assertFails(MPI.ERR_RANK, "twice", () -> all.incl(new int[] {1, 1}));
    }

    @Test
    void communicatorsAreMadeInEveryWay() {
        Worlds.run(4, world -> {
            int me = world.getRank();
            assertThat(worldRanks(world.split(me % 2, -me), world)).containsExactly(me % 2 + 2, me % 2);
            assertThat(world.Split(me == 0 ? MPI.UNDEFINED : 1, 0) == null).isEqualTo(me == 0);
            assertThat(Comm.compare(world, world.splitType(Comm.TYPE_SHARED, 0, MPI.INFO_NULL)))
                    .isEqualTo(MPI.CONGRUENT);
            Group some = world.getGroup().incl(new int[] {3, 1});
            Intracomm created = world.create(some);
            assertThat(created.isNull()).isEqualTo(me % 2 == 0);
            if (me % 2 == 1) {
                assertThat(worldRanks(created, world)).containsExactly(3, 1);
                assertThat(worldRanks(world.createGroup(some, 7), world)).containsExactly(3, 1);
                created.free();
            }
            assertFails(MPI.ERR_COMM, "null, or has been freed", created::barrier);
        });
    }

    @Test
    void aDuplicateStartsWithoutWaitingAndKeepsTheAttributes() {
        int key = Comm.createKeyval();
        Worlds.run(2, world -> {
            world.setAttr(key, "of " + world.getRank());
            if (world.getRank() == 1) {
                world.recv(null, 0, MPI.BYTE, 0, 0);
            }
            Intracomm copy = world.iDup();
            if (world.getRank() == 0) {
                world.send(null, 0, MPI.BYTE, 1, 0);
            }
            copy.getRequest().waitFor();
            world.deleteAttr(key);
            assertThat(worldRanks(copy, world)).containsExactly(0, 1);
            assertThat(copy.getAttr(key)).isEqualTo("of " + world.getRank());
            assertThat(world.getAttr(key)).isNull();
            assertFails(MPI.ERR_KEYVAL, "createKeyval", () -> copy.setAttr(MPI.TAG_UB, 1));
        });
    }

    @Test
    void aGridHasNeighboursEvenWhereOneRankIsBoth() {
        Worlds.run(5, world -> {
            int me = world.getRank();
            Cartcomm grid = world.Create_cart(new int[] {2, 2}, new boolean[] {true, false}, true);
            assertFails(MPI.ERR_DIMS, "more than 5", () -> world.createCart(new int[] {2, 3}, new boolean[2], false));
            assertThat(grid == null).isEqualTo(me == 4);
            if (grid == null) {
                return;
            }
            assertThat(grid.Get().coords).containsExactly(me / 2, me % 2);
            assertThat(grid.Rank(new int[] {-1, 1})).isEqualTo(3);
            assertThat(grid.Shift(1, 1).rank_dest).isEqualTo(me % 2 == 0 ? me + 1 : MPI.PROC_NULL);
            assertThat(worldRanks(grid.Sub(new boolean[] {true, false}), world)).containsExactly(me % 2, me % 2 + 2);

            int[] got = {-1, -1, -1, -1};
            ((Cartcomm) grid.clone()).neighborAllToAll(ints(4, i -> 10 * me + i), 1, MPI.INT, got, 1, MPI.INT);
            int across = 10 * (me ^ 2);
            int beside = 10 * (me ^ 1);
            assertThat(got)
                    .containsExactly(across + 1, across, me % 2 == 1 ? beside + 3 : -1, me % 2 == 0 ? beside + 2 : -1);
        });
    }

    @Test
    void graphsHaveNeighbours() {
        Worlds.run(3, world -> {
            int me = world.getRank();
            GraphComm star = world.createGraph(new int[] {2, 3, 4}, new int[] {2, 1, 0, 0}, false);
            int[] got = new int[star.getNeighbors(me).length];
            star.iNeighborAllGather(new int[] {10 + me}, 1, MPI.INT, got, 1, MPI.INT)
                    .waitFor();
            assertThat(got).isEqualTo(me == 0 ? new int[] {12, 11} : new int[] {10});

            // Rank 0 alone knows the ring.
            int edges = me == 0 ? 3 : 0;
            GraphComm ring = world.createDistGraph(
                    ints(edges, i -> i),
                    ints(edges, _ -> 1),
                    ints(edges, i -> (i + 1) % 3),
                    ints(edges, i -> 5 + i),
                    MPI.INFO_NULL,
                    false);
            DistGraphNeighbors neighbors = ring.getDistGraphNeighbors();
            int before = (me + 2) % 3;
            assertThat(new int[] {neighbors.getSource(0), neighbors.getSourceWeight(0), neighbors.getDestination(0)})
                    .containsExactly(before, 5 + before, (me + 1) % 3);
            int[] passed = new int[4];
            ring.neighborAllToAllv(
                    ints(3, _ -> 7 + me),
                    new int[] {me + 1},
                    new int[] {0},
                    MPI.INT,
                    passed,
                    new int[] {before + 1},
                    new int[] {1},
                    MPI.INT);
            assertThat(passed).isEqualTo(ints(4, i -> i >= 1 && i <= before + 1 ? 7 + before : 0));
            assertFails(MPI.ERR_TOPOLOGY, "no graph", () -> world.createGraph(new int[] {1}, new int[] {4}, false));
        });
    }

    @Test
    void whatIsOutOfScopeSaysSo() {
        Worlds.run(1, world -> {
            int unsupported = MPI.ERR_UNSUPPORTED_OPERATION;
            assertFails(unsupported, "MPI-IO", () -> new File(world, "name", MPI.MODE_RDONLY));
            assertFails(unsupported, "spawning", () -> world.spawn("java", null, 1, MPI.INFO_NULL, 0, null));
            assertFails(unsupported, "intercommunicators", () -> world.Create_intercomm(world, 0, 0, 0));
        });
    }
}
