package dev.ringway.cli.program;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.DiagnosticCollector;
import javax.tools.ForwardingJavaFileObject;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Compiles a source program once for all ranks. As with {@code java File.java}, it may use the sources beside it. */
final class SourceCompiler {
    private SourceCompiler() {}

    static Program compile(Program program, Path classes) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) {
            throw new IllegalArgumentException("this Java runtime has no compiler; use a JDK, or compile "
                    + program.main().getFirst() + " first");
        }
        Path source = Path.of(program.main().getFirst());
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8)) {
            JavacTask parser = (JavacTask) compiler.getTask(
                    null,
                    files,
                    new DiagnosticCollector<>(),
                    List.of("-proc:none"),
                    null,
                    files.getJavaFileObjects(source));
            CompilationUnitTree unit = parser.parse().iterator().next();
            String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
            List<String> options = new ArrayList<>(List.of(
                    "-proc:none",
                    "-g",
                    "-d",
                    classes.toString(),
                    "-Xprefer:source",
                    "-cp",
                    expanded(program.classPath()),
                    "-sourcepath",
                    rootOf(source, prefix).toString()));
            if (Files.readString(source, ISO_8859_1).contains("jdk.incubator.vector")) {
                options.add("--add-modules=jdk.incubator.vector");
            }
            if (program.jvmOptions().contains("--enable-preview")) {
                options.addAll(List.of(
                        "--enable-preview",
                        "--release",
                        Integer.toString(Runtime.version().feature())));
            }
            if (!compiler.getTask(
                            null,
                            files,
                            null,
                            options,
                            null,
                            List.of(new AnyName(
                                    files.getJavaFileObjects(source).iterator().next())))
                    .call()) {
                throw new IOException(source + " does not compile");
            }
            return program.withClasses(classes).withMain(prefix + mainClassOf(unit, source));
        }
    }

    /** Lets a public class differ in name from its file, as {@code java File.java} does. */
    private static final class AnyName extends ForwardingJavaFileObject<JavaFileObject> {
        AnyName(JavaFileObject file) {
            super(file);
        }

        @Override
        public boolean isNameCompatible(String simpleName, JavaFileObject.Kind kind) {
            return kind == JavaFileObject.Kind.SOURCE && !simpleName.endsWith("-info");
        }
    }

    private static String mainClassOf(CompilationUnitTree unit, Path source) {
        return unit.getTypeDecls().stream()
                .filter(type -> type instanceof ClassTree tree
                        && tree.getMembers().stream()
                                .anyMatch(member -> member instanceof MethodTree method
                                        && method.getName().contentEquals("main")))
                .map(type -> ((ClassTree) type).getSimpleName().toString())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(source + " has no main method"));
    }

    private static Path rootOf(Path source, String packagePrefix) {
        Path folder = requireNonNull(source.toAbsolutePath().normalize().getParent());
        Path packageFolders = Path.of(packagePrefix.replace('.', File.separatorChar));
        boolean follows = !packagePrefix.isEmpty() && folder.endsWith(packageFolders);
        return follows
                ? folder.resolve("../".repeat(packageFolders.getNameCount())).normalize()
                : folder;
    }

    /**
     * Expands {@code folder/*}, which the commands {@code java} and {@code javac} do but the compiler's API does not.
     */
    private static String expanded(List<String> classPath) {
        return classPath.stream()
                .flatMap(Pattern.compile(File.pathSeparator)::splitAsStream)
                .flatMap(entry -> {
                    File[] jars = entry.endsWith("*")
                            ? new File(entry.substring(0, entry.length() - 1) + ".")
                                    .listFiles((_, name) -> name.endsWith(".jar"))
                            : null;
                    return jars == null ? Stream.of(entry) : Stream.of(jars).map(File::toString);
                })
                .collect(Collectors.joining(File.pathSeparator));
    }
}
