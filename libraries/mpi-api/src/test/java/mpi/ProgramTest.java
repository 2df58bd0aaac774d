package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessFlag;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole programs as processes, some of them compiled against the real MPJ Express. */
class ProgramTest {
    private static final Path MPJ_EXPRESS = Path.of("/usr/share/java/mpj.jar");

    private static final String API = "CartParms Cartcomm Comm Datatype Errhandler GraphParms Graphcomm Group Intercomm"
            + " Intracomm MPI MPIException Op Prequest Request ShiftParms Status User_function";

    private static Path mpjExpress() {
        Tools.require(Files.exists(MPJ_EXPRESS), "MPJ Express is missing: apt install libmpj-java");
        return MPJ_EXPRESS;
    }

    private static Ranks start(int size, Path classes, String main, String... options) {
        List<String> command = new ArrayList<>(Child.java(
                Stream.concat(Stream.of("-XX:TieredStopAtLevel=1"), Stream.of(options))
                        .toList(),
                ProgramTest.class));
        int path = command.indexOf("-cp") + 1;
        command.set(path, command.get(path) + ":" + classes);
        command.set(path + 1, main);
        command.addAll(List.of("0", "conf", "niodev", "own"));
        return new Ranks(size, _ -> command, _ -> Map.of());
    }

    private static void compile(Path source, Object classPath, Path classes) {
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                classPath.toString(),
                                "-d",
                                classes.toString(),
                                source.toString()))
                .isZero();
    }

    /** Looks each member up as the JVM links it. Those that expose the devices beneath MPJ Express are left out. */
    @Test
    void everyPublicMemberOfMpjExpressLinks() throws Exception {
        MethodHandles.Lookup lookup = MethodHandles.publicLookup();
        ClassLoader loader = MPI.class.getClassLoader();
        int linked = 0;
        try (JarFile jar = new JarFile(mpjExpress().toFile())) {
            for (String name : API.split(" ", -1)) {
                ClassModel theirs = ClassFile.of()
                        .parse(jar.getInputStream(jar.getEntry("mpi/" + name + ".class"))
                                .readAllBytes());
                Class<?> ours = Class.forName("mpi." + name);
                for (var field : theirs.fields()) {
                    if (field.flags().has(AccessFlag.PUBLIC)
                            && !field.fieldType().stringValue().contains("mpjdev")
                            && !field.fieldName().equalsString("code")) {
                        Class<?> type = field.fieldTypeSymbol().resolveConstantDesc(MethodHandles.lookup());
                        var _ = field.flags().has(AccessFlag.STATIC)
                                ? MethodHandles.lookup()
                                        .findStaticGetter(
                                                ours, field.fieldName().stringValue(), type)
                                : lookup.findGetter(ours, field.fieldName().stringValue(), type);
                        linked++;
                    }
                }
                for (var method : theirs.methods()) {
                    String member = method.methodName().stringValue();
                    boolean constructs = member.equals("<init>");
                    if (method.flags().has(AccessFlag.PUBLIC)
                            && !method.methodType().stringValue().contains("mpjdev")
                            && !(constructs && name.equals("Datatype"))) {
                        MethodType type = MethodType.fromMethodDescriptorString(
                                method.methodType().stringValue(), loader);
                        var _ = constructs
                                ? lookup.findConstructor(ours, type)
                                : method.flags().has(AccessFlag.STATIC)
                                        ? lookup.findStatic(ours, member, type)
                                        : lookup.findVirtual(ours, member, type);
                        linked++;
                    }
                }
            }
        }
        assertThat(linked).isGreaterThan(200);
    }

    @Test
    void aProgramForMpjExpressRunsUnderTheSerialFilterAndLearnsWhoIsLost(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(folder.resolve("Program.java"), """
                import mpi.*;

                public class Program {
                    public static void main(String[] args) {
                        System.out.println("arguments " + java.util.List.of(MPI.Init(args)));
                        int rank = MPI.COMM_WORLD.Rank();
                        System.out.println("alone " + MPI.COMM_SELF.Size());
                        Object[] objects = {"text", new java.util.Date()};
                        if (rank == 1) {
                            MPI.COMM_WORLD.Ssend(objects, 0, 1, MPI.OBJECT, 0, 5);
                            MPI.COMM_WORLD.Ssend(objects, 1, 1, MPI.OBJECT, 0, 6);
                            MPI.COMM_WORLD.Recv(objects, 0, 0, MPI.OBJECT, 0, 7);
                            Runtime.getRuntime().halt(0);
                        }
                        Status status = MPI.COMM_WORLD.Recv(objects, 1, 1, MPI.OBJECT, MPI.ANY_SOURCE, MPI.ANY_TAG);
                        System.out.println(objects[1] + " from " + status.source + " with " + status.tag);
                        try {
                            MPI.COMM_WORLD.Recv(objects, 0, 1, MPI.OBJECT, 1, 6);
                        } catch (MPIException e) {
                            System.out.println(e.getMessage());
                        }
                        try {
                            MPI.COMM_WORLD.Send(objects, 0, 0, MPI.OBJECT, 1, 7);
                            MPI.COMM_WORLD.Barrier();
                        } catch (MPIException e) {
                            System.out.println(e.getMessage());
                        }
                        MPI.Finalize();
                        System.out.println("rank " + MPI.COMM_WORLD.Rank() + " has ended: " + !MPI.Initialized());
                    }
                }
                """);
        compile(source, mpjExpress(), folder);
        try (Ranks ranks = start(2, folder, "Program", "-Djdk.serialFilter=!java.util.Date")) {
            assertThat(ranks.get(0).finish())
                    .containsSubsequence(
                            "arguments [own]",
                            "alone 1",
                            "text from 1 with 5",
                            "REJECTED",
                            "PEER_LOST",
                            "rank 1",
                            "rank 0 has ended: true");
        }
    }

    @Test
    @Tag("long")
    void abortEndsItsProcessAndFailsTheOthers(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(folder.resolve("Aborts.java"), """
                void main(String[] args) {
                    mpi.MPI.Init(args);
                    if (mpi.MPI.COMM_WORLD.getRank() == 1) {
                        mpi.MPI.COMM_SELF.abort(7);
                    }
                    mpi.MPI.COMM_WORLD.barrier();
                }
                """);
        compile(source, System.getProperty("java.class.path"), folder);
        try (Ranks ranks = start(2, folder, "Aborts")) {
            assertThat(ranks.get(1).awaitExit()).isEqualTo(7);
            assertThat(ranks.get(0).awaitExit()).isEqualTo(1);
            assertThat(ranks.get(0).output()).contains("MPIException", "rank 1");
        }
    }

    @Test
    @Tag("long")
    void theExamplesGiveOneAnswerOnAnyNumberOfRanks(@TempDir Path folder) {
        compile(Tools.root().resolve("examples/mpi/Collatz.java"), mpjExpress(), folder);
        compile(Tools.root().resolve("examples/mpi/Heat.java"), System.getProperty("java.class.path"), folder);
        try (Ranks collatz = start(3, folder, "Collatz");
                Ranks alone = start(1, folder, "Heat");
                Ranks grid = start(4, folder, "Heat")) {
            assertThat(collatz.finish().getFirst()).contains("start=837799, steps=524");
            assertThat(grid.finish().getFirst())
                    .contains("mean temperature")
                    .isEqualTo(alone.finish().getFirst());
        }
    }
}
