package mpi;

import static mpi.Worlds.assertFails;
import static mpi.Worlds.ints;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DatatypeTest {
    /** A datatype of ints as the standard defines it: the displacement of each, and the bounds. */
    private record Model(Datatype type, List<Integer> places, int lb, int ub) {
        static Model of(Datatype type, Model old, int[] origins) {
            List<Integer> places = Arrays.stream(origins)
                    .boxed()
                    .flatMap(origin -> old.places.stream().map(place -> origin + place))
                    .toList();
            int low = Arrays.stream(origins).min().orElseThrow();
            int high = Arrays.stream(origins).max().orElseThrow();
            return new Model(type, places, low + old.lb, high + old.ub);
        }
    }

    private static Model random(Random random, int depth) {
        if (depth == 0) {
            return new Model(MPI.INT, List.of(0), 0, 1);
        }
        Model old = random(random, depth - 1);
        int extent = old.ub - old.lb;
        int count = random.nextInt(1, 4);
        int length = random.nextInt(1, 3);
        int stride = random.nextInt(-3, 5);
        int[] lengths = ints(count, _ -> length);
        int[] at = ints(count, _ -> random.nextInt(-4, 9));
        return switch (random.nextInt(6)) {
            case 0 -> Model.of(Datatype.Contiguous(count, old.type), old, ints(count, i -> i * extent));
            case 1 ->
                Model.of(
                        Datatype.Vector(count, length, stride, old.type),
                        old,
                        ints(count * length, i -> (i / length * stride + i % length) * extent));
            case 2 ->
                Model.of(
                        Datatype.createHVector(count, length, 4 * stride, old.type),
                        old,
                        ints(count * length, i -> i / length * stride + i % length * extent));
            case 3 ->
                Model.of(
                        Datatype.Indexed(lengths, at, old.type),
                        old,
                        ints(count * length, i -> (at[i / length] + i % length) * extent));
            case 4 ->
                Model.of(
                        Datatype.Struct(lengths, at, new Datatype[] {old.type, old.type, old.type}),
                        old,
                        ints(count * length, i -> at[i / length] + i % length * extent));
            default ->
                new Model(Datatype.createResized(old.type, 4 * stride, 4 * count), old.places, stride, stride + count);
        };
    }

    @Test
    void randomTypesPackAndUnpackAsTheStandardSays() {
        Random random = new Random(24);
        int origin = 8000;
        int[] source = ints(2 * origin, i -> 7 * i + 1);
        for (int trial = 0; trial < 200; trial++) {
            Model model = random(random, 1 + trial % 3);
            int count = random.nextInt(1, 4);
            int[] places = IntStream.range(0, count)
                    .flatMap(item -> model.places.stream().mapToInt(at -> origin + item * (model.ub - model.lb) + at))
                    .toArray();
            assertThat(new int[] {model.type.Lb(), model.type.Ub(), model.type.getSize()})
                    .containsExactly(model.lb, model.ub, model.places.size());

            byte[] packed = Region.of(source, origin, count, model.type).pack();
            int[] sent = new int[places.length];
            MPI.slice(packed, 0).asIntBuffer().get(sent);
            assertThat(sent).isEqualTo(ints(places.length, i -> source[places[i]]));

            int arrived = random.nextInt(places.length + 1);
            int[] target = new int[source.length];
            int[] expected = new int[source.length];
            Region.of(target, origin, count, model.type).unpack(Arrays.copyOf(packed, 4 * arrived));
            Arrays.stream(places, 0, arrived).forEach(place -> expected[place] = source[place]);
            assertThat(Arrays.mismatch(target, expected)).isEqualTo(-1);
        }
    }

    @Test
    void eachDialectCountsInItsOwnUnit() {
        assertThat(MPI.INT2.getExtent()).isEqualTo(8);
        assertThat(MPI.INT2.Extent()).isEqualTo(2);
        assertThat(MPI.DOUBLE_INT.getExtent()).isEqualTo(16).isEqualTo(MPI.doubleInt.getExtent());
        assertThat(MPI.DOUBLE_INT.getSize()).isEqualTo(12);
        assertThat(MPI.DOUBLE_COMPLEX.getExtent()).isEqualTo(2);
        assertThat(Datatype.Hvector(2, 1, 5, MPI.DOUBLE).Extent()).isEqualTo(6);
        assertThat(Datatype.createHVector(2, 1, 40, MPI.DOUBLE).getExtent()).isEqualTo(6);
    }

    @Test
    void markersSetBoundsThatLaterTypesKeep() {
        Datatype marked =
                Datatype.Struct(new int[] {1, 1, 1}, new int[] {-3, 0, 6}, new Datatype[] {MPI.LB, MPI.INT, MPI.UB});
        Datatype outer = Datatype.Struct(new int[] {2, 1}, new int[] {0, 40}, new Datatype[] {marked, MPI.INT});
        assertThat(new int[] {outer.Lb(), outer.Ub(), outer.Size()}).containsExactly(-3, 15, 3);
    }

    @Test
    void aTypeReachesBackFromASlice() {
        IntBuffer direct = MPI.newIntBuffer(6).put(ints(6, i -> 10 + i));
        Datatype backwards = Datatype.createVector(3, 1, -2, MPI.INT);
        for (IntBuffer slice : List.of(MPI.slice(direct, 5), MPI.slice(ints(6, i -> 10 + i), 5))) {
            int[] sent = new int[3];
            MPI.slice(Region.of(slice, 1, backwards).pack(), 0).asIntBuffer().get(sent);
            assertThat(sent).containsExactly(15, 13, 11);
        }
        assertFails(MPI.ERR_BUFFER, "elements -1 to 3", () -> Region.of(MPI.slice(direct, 3), 1, backwards));
    }

    @Test
    void booleansAndCharsHaveGapsToo() {
        boolean[] flags = new boolean[5];
        Region.of(flags, 0, 1, Datatype.Vector(3, 1, 2, MPI.BOOLEAN))
                .unpack(Region.of(new boolean[] {true, false, true}, 3, MPI.BOOLEAN)
                        .pack());
        assertThat(flags).containsExactly(true, false, false, false, true);
        char[] text = new char[2];
        Region.of(text, 2, MPI.CHAR)
                .unpack(Region.of("a€b√".toCharArray(), 1, 1, Datatype.Vector(2, 1, 2, MPI.CHAR))
                        .pack());
        assertThat(text).containsExactly('€', '√');
    }

    @Test
    void aLengthSpellsItsNumberOfObjects() {
        for (int objects : new int[] {1, 2, 3, 31, 32, 1000, (1 << 24) - 1}) {
            for (long length : new long[] {5, 64, 12_345, 900_000_000}) {
                long padded = ObjectRegion.paddedLength(length, objects);
                assertThat(padded).isBetween(length, length + 64L * objects);
                assertThat(ObjectRegion.objectsIn(padded)).isEqualTo(objects);
            }
        }
    }

    @Test
    void badBuffersAndTypesAreNamed() {
        assertFails(
                MPI.ERR_BUFFER, "elements 2 to 4, but the buffer has 4", () -> Region.of(new int[4], 2, 3, MPI.INT));
        assertFails(
                MPI.ERR_TYPE,
                "double[], but its datatype is made of MPI.INT",
                () -> Region.of(new double[4], 0, 1, MPI.INT));
        assertFails(MPI.ERR_BUFFER, "int[][], which needs MPI.OBJECT", () -> Region.of(new int[2][2], 4, MPI.INT));
        assertFails(MPI.ERR_BUFFER, "not a String", () -> Region.of("text", 1, MPI.OBJECT));
        assertFails(MPI.ERR_BUFFER, "is null", () -> Region.of(null, 1, MPI.INT));
        assertFails(MPI.ERR_COUNT, "-1 is negative", () -> Region.of(new int[1], -1, MPI.INT));
        Datatype pair = Datatype.createContiguous(2, MPI.INT);
        pair.free();
        assertFails(MPI.ERR_TYPE, "has been freed", pair::getSize);
        Datatype column = Datatype.createVector(2, 1, 2, MPI.INT);
        assertFails(MPI.ERR_TYPE, "separate pieces", () -> Datatype.createVector(1 << 30, 1, 2, column));
    }
}
