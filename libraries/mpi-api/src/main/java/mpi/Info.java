package mpi;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hints, as keys and values in the order in which the keys were first set. Any thread may use it. */
public final class Info implements Freeable, Cloneable {
    private @Nullable Map<String, String> entries = new LinkedHashMap<>();

    /** {@code MPI_Info_create}. */
    public Info() {}

    static Info newNull() {
        Info info = new Info();
        info.free();
        return info;
    }

    /** Returns a copy of hints that a program has given, which is empty for null ones. */
    static Info copyOf(@Nullable Info given) {
        return given == null || given.isNull() ? new Info() : given.dup();
    }

    private Map<String, String> entries() {
        if (entries == null) {
            throw new MPIException(MPI.ERR_INFO, "the Info is null, or has been freed");
        }
        return entries;
    }

    /** {@code MPI_Info_set}. */
    public synchronized void set(String key, String value) {
        entries().put(key, value);
    }

    /** {@return the value of a key, or null if it has none} */
    public synchronized @Nullable String get(String key) {
        return entries().get(key);
    }

    /** {@code MPI_Info_delete}. */
    public synchronized void delete(String key) {
        if (entries().remove(key) == null) {
            throw new MPIException(MPI.ERR_INFO_NOKEY, "the Info has no key " + key);
        }
    }

    /** {@code MPI_Info_get_nkeys}. */
    public synchronized int size() {
        return entries().size();
    }

    /** {@code MPI_Info_get_nthkey}. */
    public synchronized String getKey(int i) {
        if (i < 0 || i >= size()) {
            throw new MPIException(MPI.ERR_ARG, "the Info has " + size() + " keys, and so none at " + i);
        }
        return List.copyOf(entries().keySet()).get(i);
    }

    /** The same as {@link #dup}. */
    @Override
    public Info clone() {
        return dup();
    }

    /** {@code MPI_Info_dup}. */
    public synchronized Info dup() {
        Info copy = new Info();
        entries().forEach(copy::set);
        return copy;
    }

    /** {@code MPI_Info_free}. */
    @Override
    public synchronized void free() {
        entries = null;
    }

    /** {@return whether this is the null Info, or has been freed} */
    public synchronized boolean isNull() {
        return entries == null;
    }
}
