package mpi;

import static java.util.Objects.requireNonNullElse;

import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Describes how the items of a message lie in memory. A derived datatype needs no {@link #commit}.
 *
 * <p>The dialects count in different units. In Open MPI's, the displacements of {@code createHVector}, {@code
 * createHIndexed}, {@code createStruct} and {@code createResized} are bytes, and sizes and bounds are in the primitive
 * that the type was made from, which for a struct or a pair is the byte. In that of MPJ Express, all are array
 * elements.
 */
public final class Datatype implements Freeable, Cloneable {
    /**
     * The number that MPJ Express has for the type of the array elements: 1 to 8 for the primitives, 12 for objects.
     */
    public final int baseType;

    /** The unit of Open MPI's dialect. */
    final Primitive base;

    /** The unit of the dialect of MPJ Express, or null for a type that has only markers. */
    private final @Nullable Primitive element;

    /** The primitive of a predefined type that has just one, and otherwise null. */
    final @Nullable Primitive onlyPrimitive;

    private final boolean predefined;
    private final Attributes attributes = new Attributes();
    private @Nullable TypeMap map;
    private String name;

    private Datatype(@Nullable TypeMap map, Primitive base, @Nullable Primitive element, String name) {
        this.map = map;
        this.base = base;
        this.element = element;
        this.name = name;
        this.predefined = !name.isEmpty();
        this.onlyPrimitive = predefined && map != null && map.primitives() == 1 ? map.uniform : null;
        this.baseType = element == null ? MPI.UNDEFINED : element == Primitive.OBJECT ? 12 : element.ordinal() + 1;
    }

    /** Returns a predefined type of one primitive, which counts in another. */
    static Datatype predefined(String name, Primitive primitive, Primitive unit) {
        return new Datatype(TypeMap.of(primitive), unit, unit, name);
    }

    static Datatype predefined(Primitive primitive) {
        return predefined("MPI_" + primitive, primitive, primitive);
    }

    /** Returns a predefined type without contents: a marker or, with no map, the null type. */
    static Datatype empty(String name, @Nullable TypeMap marker) {
        return new Datatype(marker, Primitive.BYTE, null, name);
    }

    /** Returns a predefined type of a value and an index, laid out as a C struct. */
    static Datatype pair(String name, Primitive value, Primitive index) {
        TypeMap map = new TypeMap.Builder()
                .add(TypeMap.of(value), 0, 1)
                .add(TypeMap.of(index), Math.max(value.size, index.size), 1)
                .build()
                .padded();
        return new Datatype(map, Primitive.BYTE, value == index ? value : Primitive.BYTE, name);
    }

    /** Returns the map of a type that a program has given, or throws if that cannot be used. */
    static TypeMap mapOf(@Nullable Datatype type) {
        TypeMap map = type == null ? null : type.map;
        if (map == null) {
            throw new MPIException(MPI.ERR_TYPE, "the datatype is null, or has been freed");
        }
        return map;
    }

    /** Returns the type of the arrays in the dialect of MPJ Express. */
    Primitive element() {
        return requireNonNullElse(element, Primitive.BYTE);
    }

    private Datatype derived(TypeMap derived) {
        return new Datatype(derived, base, element, "");
    }

    private static int nonNegative(int number, String what) {
        if (number < 0) {
            throw new MPIException(
                    MPI.ERR_COUNT, "the " + what + " of a datatype is " + number + ", which is negative");
        }
        return number;
    }

    private static Datatype vector(int count, int blockLength, long strideBytes, Datatype old) {
        TypeMap block = new TypeMap.Builder()
                .add(mapOf(old), 0, nonNegative(blockLength, "block length"))
                .build();
        return old.derived(new TypeMap.Builder()
                .add(block, 0, nonNegative(count, "count"), strideBytes)
                .build());
    }

    private static TypeMap blocks(int[] lengths, int[] displacements, long unit, IntFunction<TypeMap> maps) {
        if (displacements.length < lengths.length) {
            throw new MPIException(
                    MPI.ERR_ARG,
                    "there are " + lengths.length + " block lengths but " + displacements.length + " displacements");
        }
        TypeMap.Builder builder = new TypeMap.Builder();
        for (int i = 0; i < lengths.length; i++) {
            builder.add(maps.apply(i), displacements[i] * unit, nonNegative(lengths[i], "block length"));
        }
        return builder.build();
    }

    private static Datatype indexed(int[] lengths, int[] displacements, long unit, Datatype old) {
        TypeMap map = mapOf(old);
        return old.derived(blocks(lengths, displacements, unit, _ -> map));
    }

    private static void requireTypes(int[] lengths, Datatype[] types) {
        if (types.length < lengths.length) {
            throw new MPIException(
                    MPI.ERR_ARG, "there are " + lengths.length + " block lengths but " + types.length + " datatypes");
        }
    }

    private static int inUnits(long bytes, Primitive unit) {
        long units = bytes / unit.size;
        return units == (int) units ? (int) units : MPI.UNDEFINED;
    }

    /** {@code MPI_Type_contiguous}. */
    public static Datatype createContiguous(int count, Datatype oldType) {
        return vector(1, count, 0, oldType);
    }

    /** {@code MPI_Type_vector}. */
    public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType) {
        return vector(count, blockLength, stride * mapOf(oldType).extent(), oldType);
    }

    /** {@code MPI_Type_create_hvector}. */
    public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType) {
        return vector(count, blockLength, stride, oldType);
    }

    /** {@code MPI_Type_indexed}. */
    public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType) {
        return indexed(blockLengths, displacements, mapOf(oldType).extent(), oldType);
    }

    /** {@code MPI_Type_create_hindexed}. */
    public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType) {
        return indexed(blockLengths, displacements, 1, oldType);
    }

    /** {@code MPI_Type_create_struct}. */
    public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types) {
        requireTypes(blockLengths, types);
        TypeMap map = blocks(blockLengths, displacements, 1, i -> mapOf(types[i]));
        if (map.uniform == null && map.runs.stream().anyMatch(run -> run.primitive() == Primitive.OBJECT)) {
            throw new MPIException(MPI.ERR_TYPE, "a struct cannot mix MPI.OBJECT with primitives");
        }
        return new Datatype(map.padded(), Primitive.BYTE, requireNonNullElse(map.uniform, Primitive.BYTE), "");
    }

    /** {@code MPI_Type_create_resized}. */
    public static Datatype createResized(Datatype oldType, int lb, int extent) {
        TypeMap resized = mapOf(oldType).resized(lb, extent);
        return oldType.derived(resized);
    }

    /** {@return the lower bound} */
    public int getLb() {
        return inUnits(mapOf(this).lowerBound, base);
    }

    /** {@return the distance from one item to the next} */
    public int getExtent() {
        return inUnits(mapOf(this).extent(), base);
    }

    /** {@return the place of an item's lowest byte} */
    public int getTrueLb() {
        return inUnits(mapOf(this).trueLowerBound, base);
    }

    /** {@return the span from an item's lowest byte to its highest} */
    public int getTrueExtent() {
        return inUnits(mapOf(this).trueUpperBound - mapOf(this).trueLowerBound, base);
    }

    /** {@return the size of an item without its gaps} */
    public int getSize() {
        return inUnits(mapOf(this).size, base);
    }

    /** {@code MPI_Type_commit}, which only checks that the type has not been freed. */
    public void commit() {
        var _ = mapOf(this);
    }

    /** {@code MPI_Type_free}. Calls that have started, and types made from this one, are not affected. */
    @Override
    public void free() {
        if (predefined) {
            throw new MPIException(MPI.ERR_TYPE, name + " is predefined, and cannot be freed");
        }
        map = null;
    }

    /** {@return whether this is the null datatype, or has been freed} */
    public boolean isNull() {
        return map == null;
    }

    /** The same as {@link #dup}. */
    @Override
    public Datatype clone() {
        return dup();
    }

    /** {@code MPI_Type_dup}, which copies the attributes too. */
    public Datatype dup() {
        Datatype copy = derived(mapOf(this));
        copy.attributes.copyFrom(attributes);
        return copy;
    }

    /** {@code MPI_Type_set_name}. */
    public void setName(String name) {
        this.name = name;
    }

    /** {@code MPI_Type_get_name}. */
    public String getName() {
        return name;
    }

    /** {@code MPI_Type_create_keyval}. */
    public static int createKeyval() {
        return Attributes.createKey();
    }

    /** {@code MPI_Type_free_keyval}. */
    public static void freeKeyval(int keyval) {
        Attributes.requireOwnKey(keyval);
    }

    /** {@code MPI_Type_set_attr}. */
    public void setAttr(int keyval, @Nullable Object value) {
        attributes.set(keyval, value);
    }

    /** {@return an attribute, or null if it is not set} */
    public @Nullable Object getAttr(int keyval) {
        return attributes.get(keyval);
    }

    /** {@code MPI_Type_delete_attr}. */
    public void deleteAttr(int keyval) {
        attributes.set(keyval, null);
    }

    // The methods below are the dialect of MPJ Express.

    /** The same as {@link #createContiguous}. */
    public static Datatype Contiguous(int count, Datatype oldType) {
        return createContiguous(count, oldType);
    }

    /** The same as {@link #createVector}. */
    public static Datatype Vector(int count, int blockLength, int stride, Datatype oldType) {
        return createVector(count, blockLength, stride, oldType);
    }

    /** {@link #createHVector} with a stride in array elements. */
    public static Datatype Hvector(int count, int blockLength, int stride, Datatype oldType) {
        return vector(count, blockLength, (long) stride * oldType.element().size, oldType);
    }

    /** The same as {@link #createIndexed}. */
    public static Datatype Indexed(int[] blockLengths, int[] displacements, Datatype oldType) {
        return createIndexed(blockLengths, displacements, oldType);
    }

    /** {@link #createHIndexed} with displacements in array elements. */
    public static Datatype Hindexed(int[] blockLengths, int[] displacements, Datatype oldType) {
        return indexed(blockLengths, displacements, oldType.element().size, oldType);
    }

    /** {@link #createStruct} with displacements in array elements. The types must be for the same type of array. */
    public static Datatype Struct(int[] blockLengths, int[] displacements, Datatype[] types) {
        requireTypes(blockLengths, types);
        Primitive common = null;
        for (int i = 0; i < blockLengths.length; i++) {
            Primitive element = types[i].element;
            if (common != null && element != null && element != common) {
                throw new MPIException(
                        MPI.ERR_TYPE,
                        "a Struct lies in one array, so it cannot mix MPI." + common + " with MPI." + element);
            }
            common = element == null ? common : element;
        }
        Primitive unit = requireNonNullElse(common, Primitive.BYTE);
        TypeMap map = blocks(
                blockLengths,
                displacements,
                unit.size,
                i -> types[i].element == null ? mapOf(types[i]).scaled(unit.size) : mapOf(types[i]));
        return new Datatype(map, unit, common, "");
    }

    /** {@return the distance from one item to the next, in array elements} */
    public int Extent() {
        return inUnits(mapOf(this).extent(), element());
    }

    /** {@return the number of array elements in an item} */
    public int Size() {
        return inUnits(mapOf(this).size, element());
    }

    /** {@return the lower bound, in array elements} */
    public int Lb() {
        return inUnits(mapOf(this).lowerBound, element());
    }

    /** {@return the upper bound, in array elements} */
    public int Ub() {
        return inUnits(mapOf(this).upperBound, element());
    }

    /** The same as {@link #commit}. */
    public void Commit() {
        commit();
    }

    /** {@return {@link #baseType}} */
    public int getType() {
        return baseType;
    }

    /** {@return the bytes in an item, or 0 for objects} */
    public int getByteSize() {
        return element == Primitive.OBJECT ? 0 : inUnits(mapOf(this).size, Primitive.BYTE);
    }

    /** Does nothing. Programs for mpiJava call it to free a type. */
    @Override
    @SuppressWarnings({"removal", "Finalize"})
    public void finalize() {}
}
