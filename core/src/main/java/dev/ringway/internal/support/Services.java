package dev.ringway.internal.support;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the providers of a service, however an application has packaged Ringway. */
public final class Services {
    /** What to check when a provider is missing, for error messages. */
    public static final String ADVICE =
            "add its jar, in a class loader that Ringway's own or the thread's context class loader reaches; in a fat jar, merge the files in META-INF/services";

    private Services() {}

    /**
     * Returns one provider of each class.
     *
     * @param finder calls {@link ServiceLoader#load(Class, ClassLoader)}, which only a module that uses the service may
     *     do
     * @param shipped the classes of Ringway's own providers, which are found even if a fat jar has lost their service
     *     files
     */
    public static <S> List<S> load(
            Class<S> service, Function<ClassLoader, ServiceLoader<S>> finder, String... shipped) {
        Map<String, S> found = new LinkedHashMap<>();
        ClassLoader own = requireNonNullElse(service.getClassLoader(), ClassLoader.getSystemClassLoader());
        for (ClassLoader loader : new LinkedHashSet<>(
                List.of(own, requireNonNullElse(Thread.currentThread().getContextClassLoader(), own)))) {
            // A loader with its own copy of Ringway has providers of that copy's service.
            if (service.equals(find(service.getName(), loader))) {
                finder.apply(loader)
                        .forEach(provider ->
                                found.putIfAbsent(provider.getClass().getName(), provider));
                for (String name : shipped) {
                    Class<?> type = found.containsKey(name) ? null : find(name, loader);
                    if (type != null) {
                        found.put(name, instantiate(type.asSubclass(service)));
                    }
                }
            }
        }
        return List.copyOf(found.values());
    }

    private static @Nullable Class<?> find(String name, ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException | NoClassDefFoundError absent) {
            return null;
        }
    }

    private static <S> S instantiate(Class<S> type) {
        try {
            return type.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new ServiceConfigurationError(type.getName() + " cannot be made", e);
        }
    }
}
