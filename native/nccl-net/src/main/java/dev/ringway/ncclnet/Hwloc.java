package dev.ringway.ncclnet;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.internal.support.Variables;
import dev.ringway.natives.C;
import dev.ringway.natives.Library;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.natives.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the {@link PciTree} with hwloc 2. */
final class Hwloc {
    static final int TYPE_FILTER_KEEP_IMPORTANT = 3;
    static final int TYPE_DEPTH_PCI_DEVICE = -5;

    // Offsets in struct hwloc_obj.
    static final long NAME = 24;
    static final long NEXT_COUSIN = 56;
    static final long PARENT = 72;
    static final long NEXT_SIBLING = 88;
    static final long IO_FIRST_CHILD = 160;

    // The layout of PCI attributes depends on how hwloc was configured. The text that it makes of them does not.
    private static final Pattern ATTRIBUTES = Pattern.compile("busid=(\\S+) id=(\\w{4}):\\w{4} class=(\\w{4})");

    /** The vendor and class of a display controller or an accelerator by NVIDIA or AMD. */
    private static final Pattern GPU = Pattern.compile("(10de|1002)(03|12)..");

    private static final Library LIBRARY = Library.named("hwloc", "libhwloc.so.15")
            .installedBy("apt install libhwloc15, dnf install hwloc-libs, or micromamba install libhwloc");

    private final NativeLibrary library;
    private final MethodHandle print;
    private final MemorySegment text;

    private Hwloc(NativeLibrary library, Arena arena) {
        this.library = library;
        this.print = library.function("hwloc_obj_attr_snprintf", "i(pllpl)");
        this.text = arena.allocate(1024);
    }

    /**
     * Reads this machine, or the one that {@code HWLOC_XMLFILE} describes. The tree is empty if hwloc cannot.
     *
     * @throws MissingLibraryException if there is no hwloc
     */
    static PciTree read(Variables variables) {
        NativeLibrary library = LIBRARY.load(variables::get);
        try (Arena arena = Arena.ofConfined()) {
            return new PciTree(new Hwloc(library, arena).read(arena));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    private List<PciTree.Node> read(Arena arena) throws Throwable {
        List<PciTree.Node> nodes = new ArrayList<>();
        MemorySegment out = arena.allocate(JAVA_LONG);
        if ((int) library.function("hwloc_topology_init", "i(p)").invokeExact(out) != 0) {
            return nodes;
        }
        long topology = out.get(JAVA_LONG, 0);
        try {
            MethodHandle filter = library.function("hwloc_topology_set_io_types_filter", "i(li)");
            if ((int) filter.invokeExact(topology, TYPE_FILTER_KEEP_IMPORTANT) != 0
                    || (int) library.function("hwloc_topology_load", "i(l)").invokeExact(topology) != 0) {
                return nodes;
            }
            long first = (long) library.function("hwloc_get_obj_by_depth", "l(lii)")
                    .invokeExact(topology, TYPE_DEPTH_PCI_DEVICE, 0);
            for (long device : chain(first, NEXT_COUSIN)) {
                Matcher attributes = attributesOf(device, arena);
                if (attributes.find()) {
                    nodes.add(describe(device, attributes, arena));
                }
            }
            return nodes;
        } finally {
            library.function("hwloc_topology_destroy", "v(l)").invokeExact(topology);
        }
    }

    private PciTree.Node describe(long device, Matcher attributes, Arena arena) throws Throwable {
        List<Long> ancestors = chain(follow(device, PARENT), PARENT).reversed();
        List<String> bridges = new ArrayList<>();
        for (long ancestor : ancestors) {
            Matcher bridge = attributesOf(ancestor, arena);
            if (bridge.find()) {
                bridges.add(bridge.group(1));
            }
        }
        List<String> names = chain(follow(device, IO_FIRST_CHILD), NEXT_SIBLING).stream()
                .map(child -> C.string(follow(child, NAME)))
                .toList();
        boolean isGpu = GPU.matcher(attributes.group(2) + attributes.group(3)).matches();
        return new PciTree.Node(attributes.group(1), isGpu, names, ancestors, bridges);
    }

    private Matcher attributesOf(long object, Arena arena) throws Throwable {
        long verbose = 1;
        int length = (int) print.invokeExact(text, text.byteSize(), object, arena.allocateFrom(" "), verbose);
        return ATTRIBUTES.matcher(length > 0 ? text.getString(0) : "");
    }

    private static List<Long> chain(long first, long link) {
        return Stream.iterate(first, object -> object != 0, object -> follow(object, link))
                .toList();
    }

    private static long follow(long object, long member) {
        return C.MEMORY.get(JAVA_LONG, object + member);
    }
}
