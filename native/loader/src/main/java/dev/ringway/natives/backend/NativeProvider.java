package dev.ringway.natives.backend;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.spi.InfoProvider;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.Libc;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendContext;
import dev.ringway.spi.BackendProvider;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;

/** Offers a back end over a native library, and reports on it in {@code ringway info}. */
public abstract class NativeProvider implements BackendProvider, InfoProvider {
    /** The prefixes of the variables that the library reads itself. */
    private final List<String> prefixes;

    protected NativeProvider(String... prefixes) {
        this.prefixes = List.of(prefixes);
    }

    /**
     * Loads the library, and returns its version and its path.
     *
     * @throws MissingLibraryException saying why not
     */
    protected abstract String load(Variables variables);

    /** Opens a back end, once the library has been loaded. */
    protected abstract Backend connect(BackendContext context, Variables variables);

    @Override
    public final Backend open(BackendContext context) {
        Variables variables = new Variables(context.settings());
        try {
            passOn(context.settings());
            load(variables);
            // A rank that could not load the library has failed the group by now, so no rank enters the library to wait
            // for it.
            context.allGather(new byte[0]);
            return connect(context, variables);
        } catch (LibraryException e) {
            throw e.blaming(context.rank());
        } catch (MissingLibraryException | IllegalArgumentException e) {
            throw new CollectiveException(
                    Reason.BACKEND,
                    List.of(context.rank()),
                    "rank " + context.rank() + " cannot use RINGWAY_BACKEND=" + name() + ": " + e.getMessage(),
                    e);
        }
    }

    /**
     * Copies the library's own settings from a {@code GroupConfig} into the native environment, where it looks for
     * them.
     */
    private void passOn(Map<String, String> settings) {
        settings.forEach((name, value) -> {
            if (Libc.IS_SUPPORTED
                    && prefixes.stream().anyMatch(name::startsWith)
                    && !value.isEmpty()
                    && !value.equals(Libc.getenv(name))) {
                Libc.setenv(name, value);
            }
        });
    }

    @Override
    public final SequencedMap<String, String> describe(Variables variables) {
        SequencedMap<String, String> row = new LinkedHashMap<>();
        try {
            row.put(name(), "usable: " + load(variables));
        } catch (MissingLibraryException | IllegalArgumentException e) {
            row.put(name(), "not usable: " + e.getMessage());
        }
        return row;
    }
}
