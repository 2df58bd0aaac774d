import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.io.IOException;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Rewrites the compiled classes in a folder, so that their lambdas are ordinary classes, their pattern switches are
 * chains of {@code instanceof}, and their records have ordinary {@code equals} and {@code hashCode} methods. The JVM
 * would otherwise generate that code on first use, at one or two milliseconds for each call site, and a join passes
 * about two hundred. Running it again changes nothing.
 */
final class LinkCallSites {
    private static final int SYNTHETIC_STATIC = ClassFile.ACC_STATIC | ClassFile.ACC_SYNTHETIC;
    private static final ClassDesc OBJECTS = ClassDesc.of("java.util.Objects");

    private final ClassFile format;
    private final Path folder;
    private final ClassDesc host;
    private final boolean hostIsInterface;

    /** The static methods that the host class gains. */
    private final List<Consumer<ClassBuilder>> methods = new ArrayList<>();

    private final List<byte[]> lambdaClasses = new ArrayList<>();

    private LinkCallSites(ClassFile format, Path folder, ClassModel model) {
        this.format = format;
        this.folder = folder;
        this.host = model.thisClass().asSymbol();
        this.hostIsInterface = (model.flags().flagsMask() & ClassFile.ACC_INTERFACE) != 0;
    }

    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        try (URLClassLoader classes =
                        new URLClassLoader(new URL[] {folder.toUri().toURL()});
                Stream<Path> files = Files.walk(folder)) {
            ClassFile format = ClassFile.of(
                    ClassFile.ConstantPoolSharingOption.NEW_POOL,
                    ClassFile.ClassHierarchyResolverOption.of(
                            ClassHierarchyResolver.ofResourceParsing(classes).cached()));
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                ClassModel model = format.parse(file);
                // A new method would show in the API, so only the internal packages are rewritten.
                if (model.thisClass().asInternalName().contains("/internal/")
                        && model.constantPool().bootstrapMethodCount() > 0) {
                    new LinkCallSites(format, folder, model).rewrite(model);
                }
            }
        }
    }

    private void rewrite(ClassModel model) throws IOException {
        byte[] rewritten = format.transformClass(
                model,
                ClassTransform.transformingMethodBodies(this::link)
                        .andThen(ClassTransform.endHandler(type -> methods.forEach(method -> method.accept(type)))));
        if (!methods.isEmpty()) {
            lambdaClasses.add(rewritten);
            for (byte[] bytes : lambdaClasses) {
                Files.write(folder.resolve(format.parse(bytes).thisClass().asInternalName() + ".class"), bytes);
            }
        }
    }

    private void link(CodeBuilder code, CodeElement element) {
        if (!(element instanceof InvokeDynamicInstruction site)) {
            code.with(element);
        } else if (site.bootstrapMethod().methodName().equals("metafactory")) {
            linkLambda(code, site);
        } else if (site.name().equalsString("typeSwitch")
                && site.bootstrapArgs().stream().allMatch(ClassDesc.class::isInstance)) {
            linkToMethod(code, site, body -> findCase(body, site));
        } else if (site.name().equalsString("equals")) {
            linkToMethod(code, site, body -> compareComponents(body, site));
        } else if (site.name().equalsString("hashCode")) {
            linkToMethod(code, site, body -> hashComponents(body, site));
        } else {
            code.with(site);
        }
    }

    private void linkToMethod(CodeBuilder code, InvokeDynamicInstruction site, Consumer<CodeBuilder> body) {
        code.invokestatic(host, addMethod(site.typeSymbol(), body), site.typeSymbol(), hostIsInterface);
    }

    private String addMethod(MethodTypeDesc type, Consumer<CodeBuilder> body) {
        String name = "site$" + methods.size();
        int flags = SYNTHETIC_STATIC | (hostIsInterface ? ClassFile.ACC_PUBLIC : 0);
        methods.add(owner -> owner.withMethodBody(name, type, flags, body));
        return name;
    }

    /** Returns the index of the first case from argument 1 on that argument 0 matches, as {@code typeSwitch} does. */
    private static void findCase(CodeBuilder code, InvokeDynamicInstruction site) {
        int cases = site.bootstrapArgs().size();
        Label notNull = code.newLabel();
        code.aload(0).ifnonnull(notNull).iconst_m1().ireturn().labelBinding(notNull);
        for (int i = 0; i < cases; i++) {
            Label next = code.newLabel();
            code.iload(1).loadConstant(i).if_icmpgt(next);
            code.aload(0).instanceOf((ClassDesc) site.bootstrapArgs().get(i)).ifeq(next);
            code.loadConstant(i).ireturn().labelBinding(next);
        }
        code.loadConstant(cases).ireturn();
    }

    /** Returns whether argument 1 is a record of the same class as argument 0, with equal components. */
    private void compareComponents(CodeBuilder code, InvokeDynamicInstruction site) {
        Label differs = code.newLabel();
        code.aload(1).instanceOf(host).ifeq(differs);
        for (DirectMethodHandleDesc getter : gettersOf(site)) {
            ClassDesc type = getter.invocationType().returnType();
            code.aload(0).getfield(host, getter.methodName(), type);
            code.aload(1).checkcast(host).getfield(host, getter.methodName(), type);
            if (type.isPrimitive()) {
                code.invokestatic(boxOf(type), "compare", MethodTypeDesc.of(CD_int, type, type))
                        .ifne(differs);
            } else {
                code.invokestatic(OBJECTS, "equals", MethodTypeDesc.of(CD_boolean, CD_Object, CD_Object))
                        .ifeq(differs);
            }
        }
        code.iconst_1().ireturn().labelBinding(differs).iconst_0().ireturn();
    }

    private void hashComponents(CodeBuilder code, InvokeDynamicInstruction site) {
        code.iconst_0();
        for (DirectMethodHandleDesc getter : gettersOf(site)) {
            ClassDesc type = getter.invocationType().returnType();
            code.bipush(31).imul().aload(0).getfield(host, getter.methodName(), type);
            if (type.isPrimitive()) {
                code.invokestatic(boxOf(type), "hashCode", MethodTypeDesc.of(CD_int, type));
            } else {
                code.invokestatic(OBJECTS, "hashCode", MethodTypeDesc.of(CD_int, CD_Object));
            }
            code.iadd();
        }
        code.ireturn();
    }

    /** A record's call site has its class and its components' names as arguments, and then a getter for each. */
    private static List<DirectMethodHandleDesc> gettersOf(InvokeDynamicInstruction site) {
        return site.bootstrapArgs().stream()
                .skip(2)
                .map(DirectMethodHandleDesc.class::cast)
                .toList();
    }

    /**
     * Makes a class with a field for each captured value. It calls the lambda's body, which may be private, through the
     * host.
     */
    private void linkLambda(CodeBuilder code, InvokeDynamicInstruction site) {
        List<ClassDesc> captured = site.typeSymbol().parameterList();
        MethodTypeDesc erased = (MethodTypeDesc) site.bootstrapArgs().getFirst();
        MethodTypeDesc bridgeType = erased.insertParameterTypes(0, captured.toArray(ClassDesc[]::new));
        ClassDesc lambda = host.nested("$Lambda" + methods.size());
        String bridge = addMethod(bridgeType, body -> callTarget(body, site, bridgeType));
        lambdaClasses.add(format.build(lambda, type -> {
            type.withFlags(ClassFile.ACC_FINAL | ClassFile.ACC_SUPER | ClassFile.ACC_SYNTHETIC);
            type.withInterfaceSymbols(site.typeSymbol().returnType());
            addFactory(type, lambda, site.typeSymbol());
            type.withMethodBody(site.name().stringValue(), erased, ClassFile.ACC_PUBLIC, body -> {
                for (int i = 0; i < captured.size(); i++) {
                    body.aload(0).getfield(lambda, "captured" + i, captured.get(i));
                }
                loadParameters(body, erased);
                body.invokestatic(host, bridge, bridgeType, hostIsInterface)
                        .return_(TypeKind.from(erased.returnType()));
            });
        }));
        code.invokestatic(lambda, "of", site.typeSymbol());
    }

    /** Adds the fields, the constructor and {@code of}. A lambda that captures nothing has one instance, as usual. */
    private static void addFactory(ClassBuilder type, ClassDesc lambda, MethodTypeDesc factory) {
        List<ClassDesc> captured = factory.parameterList();
        MethodTypeDesc constructor = factory.changeReturnType(CD_void);
        type.withMethodBody(INIT_NAME, constructor, ClassFile.ACC_PRIVATE, body -> {
            body.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void);
            for (int i = 0; i < captured.size(); i++) {
                body.aload(0).loadLocal(TypeKind.from(captured.get(i)), body.parameterSlot(i));
                body.putfield(lambda, "captured" + i, captured.get(i));
            }
            body.return_();
        });
        for (int i = 0; i < captured.size(); i++) {
            type.withField("captured" + i, captured.get(i), ClassFile.ACC_PRIVATE | ClassFile.ACC_FINAL);
        }
        Consumer<CodeBuilder> create =
                body -> loadParameters(body.new_(lambda).dup(), factory).invokespecial(lambda, INIT_NAME, constructor);
        if (!captured.isEmpty()) {
            type.withMethodBody("of", factory, SYNTHETIC_STATIC, create.andThen(CodeBuilder::areturn));
            return;
        }
        type.withField("INSTANCE", lambda, SYNTHETIC_STATIC | ClassFile.ACC_FINAL);
        type.withMethodBody(
                ConstantDescs.CLASS_INIT_NAME,
                MTD_void,
                ClassFile.ACC_STATIC,
                create.andThen(
                        body -> body.putstatic(lambda, "INSTANCE", lambda).return_()));
        type.withMethodBody(
                "of",
                factory,
                SYNTHETIC_STATIC,
                body -> body.getstatic(lambda, "INSTANCE", lambda).areturn());
    }

    private static CodeBuilder loadParameters(CodeBuilder code, MethodTypeDesc type) {
        for (int i = 0; i < type.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(type.parameterType(i)), code.parameterSlot(i));
        }
        return code;
    }

    private static void callTarget(CodeBuilder code, InvokeDynamicInstruction site, MethodTypeDesc bridge) {
        DirectMethodHandleDesc target =
                (DirectMethodHandleDesc) site.bootstrapArgs().get(1);
        MethodTypeDesc exact = ((MethodTypeDesc) site.bootstrapArgs().get(2))
                .insertParameterTypes(0, site.typeSymbol().parameterArray());
        MethodTypeDesc declared = MethodTypeDesc.ofDescriptor(target.lookupDescriptor());
        if (target.kind() == DirectMethodHandleDesc.Kind.CONSTRUCTOR) {
            code.new_(target.owner()).dup();
        }
        for (int i = 0; i < bridge.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(bridge.parameterType(i)), code.parameterSlot(i));
            convert(code, bridge.parameterType(i), exact.parameterType(i));
            convert(code, exact.parameterType(i), target.invocationType().parameterType(i));
        }
        switch (target.kind()) {
            case CONSTRUCTOR -> code.invokespecial(target.owner(), INIT_NAME, declared);
            case STATIC, INTERFACE_STATIC ->
                code.invokestatic(target.owner(), target.methodName(), declared, target.isOwnerInterface());
            case VIRTUAL -> code.invokevirtual(target.owner(), target.methodName(), declared);
            case INTERFACE_VIRTUAL -> code.invokeinterface(target.owner(), target.methodName(), declared);
            default -> throw new IllegalArgumentException("no lambda calls " + target);
        }
        if (!exact.returnType().equals(CD_void)) {
            convert(code, target.invocationType().returnType(), exact.returnType());
        }
        code.return_(TypeKind.from(bridge.returnType()));
    }

    /** Casts, widens, boxes or unboxes the value on the stack. */
    private static void convert(CodeBuilder code, ClassDesc from, ClassDesc to) {
        if (from.equals(to)) {
            return;
        }
        if (from.isPrimitive() && to.isPrimitive()) {
            code.conversion(TypeKind.from(from), TypeKind.from(to));
        } else if (from.isPrimitive()) {
            code.invokestatic(boxOf(from), "valueOf", MethodTypeDesc.of(boxOf(from), from));
        } else if (to.isPrimitive()) {
            ClassDesc box =
                    to.equals(CD_boolean) || to.equals(ConstantDescs.CD_char) ? boxOf(to) : ConstantDescs.CD_Number;
            code.checkcast(box).invokevirtual(box, to.displayName() + "Value", MethodTypeDesc.of(to));
        } else if (!to.equals(CD_Object)) {
            code.checkcast(to);
        }
    }

    private static ClassDesc boxOf(ClassDesc primitive) {
        Class<?> box = MethodType.methodType(Class.forPrimitiveName(primitive.displayName()))
                .wrap()
                .returnType();
        return box.describeConstable().orElseThrow();
    }
}
