package dev.ringway.cli.bench;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;

/**
 * Steers the tuner library from inside its process. NCCL is thus timed on one communicator, exactly as a table would
 * make it run. A choice is a number for an algorithm and a protocol, as in {@code tuner.c}.
 */
@SuppressWarnings("restricted")
final class TunerTrial {
    /** Leaves the choice to NCCL. */
    static final int AUTO = -1;

    private static final List<String> ALGORITHMS =
            List.of("tree", "ring", "collnetdirect", "collnetchain", "nvls", "nvlstree", "pat");
    private static final List<String> PROTOCOLS = List.of("ll", "ll128", "simple");

    /** The members of {@code ringway_tuner_trial}, each an {@code int}. */
    private enum Member {
        ACTIVE,
        FORCED,
        HOSTS,
        USABLE,
        PREFERRED
    }

    private final MemorySegment trial;

    /** Loads the tuner, and makes it the one that NCCL will load. NCCL must not have started yet. */
    TunerTrial(Path library) throws IOException {
        if (!Files.exists(library)) {
            throw new IOException("there is no " + library + "; the build makes it on Linux if there is a C compiler");
        }
        trial = SymbolLookup.libraryLookup(library, Arena.global())
                .findOrThrow("ringway_tuner_trial")
                .reinterpret((long) Member.values().length * Integer.BYTES);
        set(Member.ACTIVE, 1);
        force(AUTO);
        setenv("NCCL_TUNER_PLUGIN", library.toString());
    }

    private static void setenv(String name, String value) {
        Linker linker = Linker.nativeLinker();
        MethodHandle setenv = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("setenv"), FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_INT));
        try (Arena arena = Arena.ofConfined()) {
            setenv.invokeExact(arena.allocateFrom(name), arena.allocateFrom(value), 1);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns a choice's algorithm and protocol, with a separator between them. */
    static String nameOf(int choice, String separator) {
        return choice == AUTO
                ? "auto" + separator + "auto"
                : ALGORITHMS.get(choice / PROTOCOLS.size()) + separator + PROTOCOLS.get(choice % PROTOCOLS.size());
    }

    /** Makes the calls that follow take a choice. None may be under way. */
    void force(int choice) {
        set(Member.FORCED, choice);
    }

    /** Returns the hosts of the last communicator, or 0 if NCCL has not loaded the tuner. */
    int hosts() {
        return get(Member.HOSTS);
    }

    /** Returns the choices that could have done the last call. */
    List<Integer> usable() {
        return BitSet.valueOf(new long[] {get(Member.USABLE)}).stream().boxed().toList();
    }

    /** Returns NCCL's own choice for the last call. */
    int preferred() {
        return get(Member.PREFERRED);
    }

    @SuppressWarnings("EnumOrdinal")
    private int get(Member member) {
        return trial.getAtIndex(JAVA_INT, member.ordinal());
    }

    @SuppressWarnings("EnumOrdinal")
    private void set(Member member, int value) {
        trial.setAtIndex(JAVA_INT, member.ordinal(), value);
    }
}
