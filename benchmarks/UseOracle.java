import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.tools.*;

/**
 * Prints the annotations, supertypes and constants that javac finds in the files under a folder.
 *
 * <p>Arguments: the folder, then options for javac. A row has the kind, the path, the line, the simple name and the
 * qualified class: the annotation, the supertype, or the class that declares the constant. The class is "-" for what is
 * not to be scored: a name that javac cannot resolve, and a constant that the file declares or its own class inherits.
 */
public class UseOracle extends TreePathScanner<Void, Void> {
    private final Trees trees;
    private final CompilationUnitTree unit;
    private final Path path;

    UseOracle(Trees trees, CompilationUnitTree unit, Path root) {
        this.trees = trees;
        this.unit = unit;
        this.path = root.relativize(Path.of(unit.getSourceFile().toUri()));
    }

    public static void main(String[] arguments) throws Exception {
        Path root = Path.of(arguments[0]).toAbsolutePath();
        List<Path> paths = Files.walk(root).filter(each -> each.toString().matches(".*(?<!-info)\\.java")).toList();
        List<String> options = new ArrayList<>(List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "1"));
        options.addAll(List.of(arguments).subList(1, arguments.length));
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        var files = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(paths);
        JavacTask task = (JavacTask) compiler.getTask(null, null, diagnostic -> {}, options, null, files);
        var units = task.parse();
        task.analyze();
        for (CompilationUnitTree unit : units) {
            new UseOracle(Trees.instance(task), unit, root).scan(unit, null);
        }
    }

    @Override
    public Void visitImport(ImportTree tree, Void nothing) {
        return null;
    }

    @Override
    public Void visitAnnotation(AnnotationTree tree, Void nothing) {
        printClass("annotation", tree.getAnnotationType());
        return scan(tree.getArguments(), null);
    }

    @Override
    public Void visitClass(ClassTree tree, Void nothing) {
        if (!tree.getSimpleName().isEmpty()) {
            printClass("supertype", tree.getExtendsClause());
            tree.getImplementsClause().forEach(type -> printClass("supertype", type));
        }
        return super.visitClass(tree, nothing);
    }

    @Override
    public Void visitNewClass(NewClassTree tree, Void nothing) {
        if (tree.getClassBody() != null) {
            printClass("supertype", tree.getIdentifier());
        }
        return super.visitNewClass(tree, nothing);
    }

    @Override
    public Void visitIdentifier(IdentifierTree tree, Void nothing) {
        printConstant(tree, tree.getName());
        return null;
    }

    @Override
    public Void visitMemberSelect(MemberSelectTree tree, Void nothing) {
        printConstant(tree, tree.getIdentifier());
        return super.visitMemberSelect(tree, nothing);
    }

    private void printClass(String kind, Tree type) {
        if (type instanceof ParameterizedTypeTree generic) {
            printClass(kind, generic.getType());
        } else if (type != null) {
            Element element = trees.getElement(new TreePath(getCurrentPath(), type));
            boolean isKnown = element instanceof TypeElement && element.asType().getKind() != TypeKind.ERROR;
            String name = type.toString();
            print(kind, type, name.substring(name.lastIndexOf('.') + 1), isKnown ? element.toString() : "-");
        }
    }

    private void printConstant(Tree tree, Name name) {
        Element element = trees.getElement(getCurrentPath());
        if (element == null || element.asType().getKind() == TypeKind.ERROR) {
            print("constant", tree, name.toString(), "-");
        } else if (element.getKind().isField() && element.getModifiers().contains(Modifier.STATIC)
                && !name.contentEquals("class")) {
            print("constant", tree, name.toString(), isOwn(element, tree) ? "-" : element.getEnclosingElement().toString());
        }
    }

    private boolean isOwn(Element field, Tree use) {
        TreePath declared = trees.getPath(field);
        if (declared == null) {
            return false;
        }
        boolean isImported = unit.getImports().stream().anyMatch(each -> each.isStatic()
                && each.toString().matches("(?s).*\\.(\\*|" + field.getSimpleName() + ");\\s*"));
        boolean isInherited = use instanceof IdentifierTree && field.getKind() == ElementKind.FIELD && !isImported;
        return declared.getCompilationUnit() == unit || isInherited;
    }

    private void print(String kind, Tree tree, String name, String owner) {
        long end = trees.getSourcePositions().getEndPosition(unit, tree);
        if (end > 0) { // what the compiler adds has no position
            long line = unit.getLineMap().getLineNumber(end - 1);
            System.out.println(String.join("\t", kind, path.toString(), Long.toString(line), name, owner));
        }
    }
}
