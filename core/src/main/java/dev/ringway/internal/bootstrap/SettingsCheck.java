package dev.ringway.internal.bootstrap;

import dev.ringway.CollectiveException;
import dev.ringway.internal.bootstrap.launcher.LauncherEnvironment;
import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.config.KnownVariables;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.config.UserFolder;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.group.Backends;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.support.Variables;
import dev.ringway.internal.support.tls.Tls;
import dev.ringway.internal.transport.Transports;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Finds everything in an environment that would fail a join, without joining. */
public final class SettingsCheck {
    private final Set<String> errors = new LinkedHashSet<>();
    private final List<String> warnings = new ArrayList<>();
    private String placement = "";

    public SettingsCheck(Map<String, String> environment) {
        // A join stops at the first bad variable, so each is tried by itself.
        new TreeMap<>(environment).forEach((name, value) -> {
            if (name.startsWith("RINGWAY_") && !name.startsWith("RINGWAY_TLS_")) {
                attempt(() -> checkSettings(Settings.of(Map.of(name, value))));
            }
        });
        Variables variables = new Variables(environment);
        // These make sense only together.
        attempt(() -> Tls.of(variables));
        String backend = String.valueOf(variables.get("RINGWAY_BACKEND")).toLowerCase(Locale.ROOT);
        warnings.addAll(KnownVariables.warnings(variables, variables.has("RINGWAY_BACKEND") ? backend : "auto"));
        attempt(() -> checkPlacement(variables));
        if (errors.isEmpty()) {
            // A library reads its own variables when it opens.
            Map<String, String> alone = new HashMap<>(environment);
            alone.put("RINGWAY_LAUNCHER", "none");
            alone.remove("RINGWAY_PROFILE");
            attempt(() -> Bootstrap.joinQuietly(alone).close());
        }
    }

    private static void checkSettings(Settings settings) {
        var _ = AlgorithmRules.of(settings.variables());
        var _ = Backends.find(settings.backend());
        Transports.open(settings, new SharedFolder(settings.shmFolder())).forEach(Transport::close);
    }

    private void checkPlacement(Variables variables) {
        Placement found = LauncherEnvironment.place(variables, false);
        warnings.addAll(found.warnings());
        placement = (found.isLate() ? "a late rank" : "rank " + found.rank() + " of " + found.size()) + ", by "
                + found.evidence();
        if (Files.exists(new UserFolder(variables).file("token"))) {
            var _ = UserFolder.token(variables);
        }
    }

    private void attempt(Runnable check) {
        try {
            check.run();
        } catch (IllegalArgumentException | CollectiveException e) {
            errors.add(String.valueOf(e.getMessage()));
        }
    }

    public List<String> errors() {
        return List.copyOf(errors);
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** Returns what rank a process would be, in words, or nothing if that is an error. */
    public String placement() {
        return placement;
    }
}
