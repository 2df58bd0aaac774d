package dev.ringway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.cli.program.Installation;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ringway finds its parts inside someone else's packaging. */
class PackagingTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void findsABackEndFromAForeignThreadWithOrWithoutServiceFiles(boolean hasServiceFiles) throws Exception {
        List<URL> path = new ArrayList<>();
        for (String entry : Installation.libraries()) {
            path.add(Path.of(entry).toUri().toURL());
        }
        // The thread's context class loader has another copy of Ringway.
        try (URLClassLoader nested =
                new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
                    @Override
                    public Enumeration<URL> findResources(String name) throws IOException {
                        return hasServiceFiles ? super.findResources(name) : Collections.emptyEnumeration();
                    }
                }) {
            Method find =
                    nested.loadClass("dev.ringway.internal.group.Backends").getMethod("find", String.class);
            assertThat(find.invoke(null, "ucc").getClass().getClassLoader()).isSameAs(nested);
            assertThatThrownBy(() -> find.invoke(null, "other"))
                    .cause()
                    .hasMessageContainingAll("class loader", "META-INF/services");
        }
    }
}
