package dev.ringway.ofi.binding;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.internal.support.Variables;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.natives.Library;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.natives.Signals;
import dev.ringway.ofi.binding.FabricException.Origin;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The library, and the few functions that it exports. Any thread may use it. */
public final class Libfabric {
    private static final int OLDEST = version(1, 17);

    /** The first release with dmabuf, and the newest API that Ringway needs. */
    private static final int DMABUF = version(1, 20);

    private static final Library LIBRARY = Library.named("libfabric", "libfabric.so.1")
            .probing("fi_getinfo", "fi_fabric")
            .inHomes("LIBFABRIC_HOME", "/opt/amazon/efa")
            .installedBy("apt install libfabric1, dnf install libfabric, or micromamba install libfabric");

    private Libfabric() {}

    /**
     * Loads the library, and returns its release and path.
     *
     * @throws MissingLibraryException if there is none, or only an old one
     */
    public static String load(Variables variables) {
        if (Libc.IS_SUPPORTED) {
            defaults(Libc::getenv).forEach(Libc::setenvIfUnset);
        }
        Path path = LIBRARY.load(variables::get).path();
        String found = "libfabric " + (version() >> 16) + "." + (version() & 0xffff) + " in " + path;
        if (version() < OLDEST) {
            throw new MissingLibraryException(
                    found + " is too old; install 1.17 or later, and name its folder in RINGWAY_LIBRARY_PATH");
        }
        return found;
    }

    /** Returns the values for those of libfabric's variables that the user has not set. */
    static Map<String, String> defaults(Function<String, @Nullable String> environment) {
        Map<String, String> defaults = new HashMap<>();
        // The default monitor patches mmap and munmap while the JVM's threads are running in them.
        defaults.put("FI_MR_CACHE_MONITOR", "userfaultfd");
        // Otherwise cxi passes its own buffers to cudaHostRegister, which can deadlock with a running kernel.
        defaults.put("FI_CXI_DISABLE_HOST_REGISTER", "1");
        // On a kernel older than 5.15, EFA aborts a process that forks without this, and one that has both this and
        // huge pages.
        if (!isOn(environment.apply("FI_EFA_USE_HUGE_PAGE"))) {
            defaults.put("FI_EFA_FORK_SAFE", "1");
        }
        return defaults;
    }

    /** Reads a boolean variable as libfabric does. */
    static boolean isOn(@Nullable String value) {
        return value != null && value.matches("(?i)1|on|true|yes");
    }

    /** Returns whether the target of a write is told its length. In 1.17, ofi_rxm reports 0. */
    static boolean reportsWriteLengths() {
        return version() > OLDEST;
    }

    /** Returns whether memory can be registered by its dmabuf. */
    public static boolean knowsDmabuf() {
        return version() >= DMABUF;
    }

    private static int version(int major, int minor) {
        return major << 16 | minor;
    }

    private static int version() {
        return (int) call("fi_version", 0);
    }

    /** Returns the head of a list that {@link #freeInfo} frees, or 0 if nothing matches. */
    static long getInfo(long hints) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment list = arena.allocate(JAVA_LONG);
            int api = Math.min(version(), DMABUF);
            int status = Signals.keep(() -> (int) call("fi_getinfo", api, 0, 0, 0, hints, list.address()));
            if (status != -Fi.ENODATA) {
                check(status, "fi_getinfo");
            }
            return status == 0 ? list.get(JAVA_LONG, 0) : 0;
        }
    }

    /** Copies one entry of a list, or makes an empty one for 0. */
    static long copyInfo(long info) {
        long copy = call("fi_dupinfo", info);
        if (copy == 0) {
            throw new OutOfMemoryError("fi_dupinfo cannot allocate");
        }
        return copy;
    }

    static void freeInfo(long info) {
        call("fi_freeinfo", info);
    }

    static int openFabric(long attributes, long out) {
        return (int) call("fi_fabric", attributes, out);
    }

    static void check(long status, String function) {
        if (status < 0) {
            throw failure(status, function + " failed", "");
        }
    }

    /** Describes an entry of a queue of errors. */
    static FabricException report(Card card, long code, long providerCode, String providerText) {
        return failure(
                code,
                card + " reports",
                providerCode == 0 ? "" : "; the provider says \"" + providerText + "\" (" + providerCode + ")");
    }

    /** Describes an error code of either sign, with whatever more the provider had to say. */
    static FabricException failure(long status, String what, String detail) {
        int code = (int) Math.abs(status);
        Origin origin = switch (code) {
            case Fi.ECONNABORTED,
                    Fi.ECONNRESET,
                    Fi.ENOTCONN,
                    Fi.ESHUTDOWN,
                    Fi.ETIMEDOUT,
                    Fi.ECONNREFUSED,
                    Fi.EHOSTDOWN,
                    Fi.EHOSTUNREACH,
                    Fi.EREMOTEIO,
                    Fi.ECANCELED -> Origin.PEER;
            default -> Origin.HOST;
        };
        return new FabricException(
                origin, what + ": " + C.string(call("fi_strerror", code)) + " (error " + code + ")" + detail);
    }

    private static long call(String function, long first, long... rest) {
        long[] all = Arrays.copyOf(rest, 5);
        return new InlineFunction.Bound(MemorySegment.ofAddress(LIBRARY.loaded().address(function)), first)
                .call(all[0], all[1], all[2], all[3], all[4], 0, 0);
    }
}
