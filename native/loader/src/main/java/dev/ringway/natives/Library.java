package dev.ringway.natives;

import dev.ringway.internal.support.Log;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A native library that Ringway can use, and how to find it. A binding describes its library once, in a constant, and
 * calls {@link #load} before it touches the class that holds its method handles, which takes them from {@link #loaded}.
 *
 * <p>The first copy that loads and has the probed symbols wins. A copy already in the process comes first, as two
 * copies of one library often conflict; {@link SearchPath} gives the order of the rest. Nothing is ever unloaded.
 */
public final class Library {
    private final String title;
    private final List<String> files;
    private final List<String> probes;
    private final SearchPath searchPath;
    private final String advice;
    private final boolean global;
    private volatile @Nullable NativeLibrary loaded;

    private Library(Builder builder, String advice) {
        this.title = builder.title;
        this.files = builder.files;
        this.probes = builder.probes;
        this.searchPath = new SearchPath(builder.wheels, builder.homes);
        this.advice = advice;
        this.global = builder.global;
    }

    /**
     * Starts to describe a library.
     *
     * @param title its name in messages, such as {@code NCCL}
     * @param files its file names, best first, such as {@code libnccl.so.2}
     */
    public static Builder named(String title, String... files) {
        return new Builder(title, List.of(files));
    }

    /**
     * Loads the library, unless an earlier call has. A failure is not remembered.
     *
     * @param variables gives the value of an environment variable, or null
     * @throws MissingLibraryException listing what was tried and how to install the library
     */
    public synchronized NativeLibrary load(Function<String, @Nullable String> variables) {
        NativeLibrary library = loaded;
        if (library == null) {
            if (!Libc.IS_SUPPORTED) {
                throw new MissingLibraryException(title + " cannot be loaded: native libraries need 64-bit Linux");
            }
            library = Signals.keep(() -> search(variables));
            Log.debug("loaded " + title + " from " + library.path());
            loaded = library;
        }
        return library;
    }

    /** Returns what {@link #load} found, which has to have succeeded. */
    public NativeLibrary loaded() {
        NativeLibrary library = loaded;
        if (library == null) {
            throw new IllegalStateException(title + " has not been loaded");
        }
        return library;
    }

    private NativeLibrary search(Function<String, @Nullable String> variables) {
        List<String> tried = new ArrayList<>();
        NativeLibrary found = firstOf("this process", files, DynamicLinker.NO_LOAD, tried);
        for (Iterator<SearchPath.Place> places = searchPath.places(variables).iterator();
                found == null && places.hasNext(); ) {
            SearchPath.Place place = places.next();
            List<String> candidates = place.folders().stream()
                    .flatMap(folder -> files.stream().map(folder::resolve))
                    .filter(Files::exists)
                    .map(Path::toString)
                    .toList();
            found = firstOf(place.description(), candidates, 0, tried);
        }
        found = found != null ? found : firstOf("LD_LIBRARY_PATH and the system's folders", files, 0, tried);
        if (found == null) {
            throw new MissingLibraryException(
                    title + " (" + String.join(" or ", files) + ") cannot be loaded. Tried:\n  "
                            + String.join("\n  ", tried) + "\nTo get it: " + advice
                            + "\nIf it is installed elsewhere, add its folder to RINGWAY_LIBRARY_PATH.");
        }
        return found;
    }

    private @Nullable NativeLibrary firstOf(String place, List<String> candidates, int flags, List<String> tried) {
        List<String> faults = new ArrayList<>();
        for (String candidate : candidates) {
            DynamicLinker.Opened opened = DynamicLinker.open(candidate, flags);
            if (opened.handle() == 0) {
                if (flags == 0 && !opened.error().startsWith(candidate + ": cannot open shared object file")) {
                    faults.add(opened.error());
                }
                continue;
            }
            NativeLibrary library = new NativeLibrary(title, opened.handle());
            List<String> absent =
                    probes.stream().filter(probe -> !library.has(probe)).toList();
            if (absent.isEmpty()) {
                // The symbols become global only now, because those of a rejected copy must not be visible to the
                // process.
                if (global) {
                    DynamicLinker.open(candidate, DynamicLinker.NO_LOAD | DynamicLinker.GLOBAL);
                }
                faults.forEach(tried::add);
                tried.stream().filter(line -> !line.endsWith(": not there")).forEach(this::warnOfSkipped);
                return library;
            }
            faults.add(library.path() + " lacks " + String.join(", ", absent));
        }
        tried.add(place + ": " + (faults.isEmpty() ? "not there" : String.join("; ", new LinkedHashSet<>(faults))));
        return null;
    }

    private void warnOfSkipped(String fault) {
        Log.warn("passed over a copy of " + title + " that cannot be used: " + fault);
    }

    /** The optional parts of a description. */
    public static final class Builder {
        private final String title;
        private final List<String> files;
        private List<String> probes = List.of();
        private List<String> wheels = List.of();
        private List<String> homes = List.of();
        private boolean global;

        private Builder(String title, List<String> files) {
            this.title = title;
            this.files = files;
        }

        /** Names symbols without which a copy is rejected. */
        public Builder probing(String... symbols) {
            probes = List.of(symbols);
            return this;
        }

        /**
         * Names the folders under {@code site-packages} where pip puts the library, such as {@code nvidia/nccl/lib}.
         */
        public Builder inWheels(String... folders) {
            wheels = List.of(folders);
            return this;
        }

        /** Names installation prefixes, each a variable such as {@code CUDA_HOME} or an absolute path. */
        public Builder inHomes(String... prefixes) {
            homes = List.of(prefixes);
            return this;
        }

        /** Makes its symbols visible to libraries loaded later, as some need for their own plug-ins. */
        public Builder global() {
            global = true;
            return this;
        }

        /** Ends the description with the commands that install the library. */
        public Library installedBy(String advice) {
            return new Library(this, advice);
        }
    }
}
