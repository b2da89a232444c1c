"""Java's `Workspace`: analyses files, and answers questions about names."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from typing import Any

from tree_sitter import Node

from apimine.corpora.text import contains
from apimine.groum.form import Function
from apimine.languages.base import Declared, Documentation, Environment, File, Providers, Sources, Unit
from apimine.languages.java import doc_code
from apimine.languages.java.lower.analysis import LAMBDA, FileAnalysis, values_named
from apimine.languages.java.lower.context import Choices
from apimine.languages.java.prefilter.providers import ProviderFinder, jdk_classes_naming, with_nested
from apimine.languages.java.render import javadoc
from apimine.languages.java.resolve.classes import JDK, JDK_TABLE, ClassInfo, Compiled
from apimine.languages.java.resolve.files import Catalogue, Project
from apimine.languages.java.resolve.libraries import ClassPath
from apimine.languages.java.resolve.members import field_of, function_of, overloads_of
from apimine.languages.java.resolve.snippets import SnippetScope, parse_snippet
from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax.declarations import file_record
from apimine.languages.java.syntax.headers import PRIVATE, PROTECTED, PUBLIC
from apimine.languages.java.syntax.lombok import is_logger
from apimine.languages.java.syntax.outline import declarations_tree

_REVISIONS = 3  # a better guess at one class can show the next one up as wrong
_MAX_CHOICES = 1 << 16


class JavaWorkspace:
    def __init__(self, sources: Sources, environment: Environment) -> None:
        self._sources = sources
        self._classpath = ClassPath(environment.classpath)
        self._catalogue = Catalogue(sources, Compiled(self._classpath, "library", JDK), environment.imports)
        self._has_classpath = bool(environment.classpath)
        self._projects: dict[tuple[int, str] | None, Project] = {}
        self._choices: Choices = {}
        self._declared = lru_cache(64)(self._declared_in)
        self._members = lru_cache(8)(self._members_of)
        self._fields = lru_cache(8)(self._fields_of)
        self._may_be_fields = lru_cache(8)(self._may_be_fields_of)
        self._finder = lru_cache(8)(ProviderFinder)

    def _project(self, file: File | None) -> Project:
        key = None if file is None or file.is_snippet else (file.corpus, file.project)
        if key not in self._projects:
            self._projects[key] = Project(self._catalogue, key)
        return self._projects[key]

    def analyse(
        self,
        file: File,
        words: Collection[str] | None = None,
        *,
        detailed: bool = False,
        apis: Collection[str] = (),
        providers: Providers | None = None,
    ) -> Unit:
        if len(self._choices) > _MAX_CHOICES:
            self._choices.clear()
        if file.is_page:
            return Unit([], 0)
        code = self._sources.text(file)
        if file.is_snippet:
            return self._analyse_snippet(file, code, words, detailed)
        names = frozenset(words or ()) if self._may_be_fields(frozenset(apis)) else frozenset()
        if providers:
            classes = {name.rpartition(".")[2] for name in (*apis, *providers.classes)}
            if not contains(code, classes):
                # With no class to declare a variable by, an object can come only straight from a provider.
                return self._at(file, values_named(providers.words, code), detailed)
            if members := self._members(frozenset(apis)):
                words = members | classes | (providers.words if LAMBDA in members else set())
                names = self._fields(frozenset(apis)) | classes
        words = words and {*words, *names} - {"new"}  # a keyword here
        return FileAnalysis(code, self._project(file).scope(file), self._choices, words, detailed, names).of_file()

    def around(self, file: File, offsets: Sequence[int], *, detailed: bool) -> list[Function]:
        if file.is_snippet:
            return self.analyse(file, detailed=detailed).functions
        return self._at(file, offsets, detailed).functions

    def doc_code(
        self,
        file: File,
        words: Collection[str] | None = None,
        offsets: Sequence[int] | None = None,
        *,
        detailed: bool = False,
    ) -> list[Function]:
        if file.is_snippet:
            return []
        analyse = partial(self._with_guesses, detailed=detailed)
        return list(doc_code.functions(self._project(None), file, self._sources.text(file), words, offsets, analyse))

    def _at(self, file: File, offsets: Sequence[int], detailed: bool) -> Unit:
        code, scope = self._sources.text(file), self._project(file).scope(file)
        return FileAnalysis(code, scope, self._choices, (), detailed).of_calls(offsets)

    def _may_be_fields_of(self, apis: frozenset[str]) -> bool:
        """False only if all are known as methods or constructors, whose uses look like calls."""
        for holder, _, member in (api.rpartition(".") for api in apis):
            classes = self._classes(holder) if holder else []
            if member != "new" and not (classes and all(_is_only_method(cls, member) for cls in classes)):
                return True
        return not apis

    def _fields_of(self, names: frozenset[str]) -> frozenset[str]:
        lineages = [type.cls for name in names for cls in self._classes(name) for type in cls.lineage]
        return frozenset(field for cls in lineages for field in cls.record[1])

    def _members_of(self, names: frozenset[str]) -> set[str]:
        """What can be called on those classes; nothing if that is not wholly known."""
        classes = [cls for name in names for cls in self._classes(name)]
        are_known = all(cls.is_complete for cls in classes)
        members = {name for cls in classes for name in _callable_names(cls)}
        return members | {LAMBDA for cls in classes if function_of(cls)} if are_known else set()

    def _analyse_snippet(self, file: File, code: bytes, words: Collection[str] | None, detailed: bool) -> Unit:
        if words is not None and not any(word.encode() in code for word in words):
            return Unit([], 0)
        root = parse_snippet(code)
        scope = partial(SnippetScope, self._project(file), file, file_record(root, code), code)
        return self._with_guesses(code, root, scope, detailed=detailed)

    def _with_guesses(
        self, code: bytes, root: Node, new_scope: Callable[[dict[str, ClassInfo]], SnippetScope], *, detailed: bool
    ) -> Unit:
        settled: dict[str, ClassInfo] = {}
        for _ in range(_REVISIONS + 1):
            scope = new_scope(settled)
            # All of it is evidence for the guesses, whichever functions are wanted.
            unit = FileAnalysis(code, scope, self._choices, None, detailed).of_tree(root)
            changes = scope.revised()
            if not changes:
                break
            settled |= changes
        return unit

    def lookup(self, name: str) -> list[Declared]:
        found = [Declared(cls.name, "class", _callable_names(cls), cls.is_api) for cls in self._classes(name)]
        holder, _, member = name.rpartition(".")
        for cls in self._classes(holder) if holder else ():
            flags = [method.flags for method in overloads_of(cls, member).methods]
            flags += [field.flags] if (field := field_of(cls, member)) else []
            if flags or (member == "new" and cls.is_interface):
                is_public = cls.is_api and (not flags or any(each & (PUBLIC | PROTECTED) for each in flags))
                above = [type.cls for type in cls.lineage[1:-1] if member != "new" and member in type.cls.record[2]]
                supertypes = tuple(each.name for each in above if each.is_api or not cls.is_api)
                found.append(Declared(f"{cls.name}.{member}", "member", (), is_public, supertypes))
        if not holder and not found:
            tops = filter(None, (JDK.top_level(*top) for top in JDK_TABLE.naming(f'"{member}":[')))
            holders = [cls for cls in with_nested(tops) if member in cls.record[2] and cls.is_api]
            found += [Declared(f"{cls.name}.{member}", "member") for cls in holders]
        if name in JDK_TABLE.packages or name in self._classpath.packages:
            found.append(Declared(name, "module"))
        return sorted(set(found))

    def _classes(self, name: str) -> list[ClassInfo]:
        """The classes whose qualified names end in `name`."""
        path = name.split(".")
        found = [JDK.binary(full) for full, _ in JDK_TABLE.named(path[-1])]
        for position, top in enumerate(path):
            tops = [self._catalogue.compiled.top_level(package, top) for package in self._classpath.packages_with(top)]
            for file in sorted(self._catalogue.by_name.get(top, ())):
                scope = self._project(None).scope(file)
                if top in scope.record[2]:
                    tops.append(scope.declared(scope.package, top))
            found += [cls.descend(path[position + 1 :]) for cls in tops if cls]
        named = {cls.name: cls for cls in found if cls.is_known and f".{cls.name}".endswith(f".{name}")}
        return list(named.values())

    def documented(self, file: File | None) -> list[Documentation]:
        return [] if file is None or file.is_snippet or self._catalogue.is_jdk_internal(file) else self._declared(file)

    def _declared_in(self, file: File) -> list[Documentation]:
        code, scope = self._sources.text(file), self._project(None).scope(file)
        found: list[Documentation] = []
        for node in g.members(declarations_tree(code)):
            if node.kind_id in g.CLASSES:
                cls = scope.declared(scope.package, g.text(g.required(node, g.NAME), code))
                found += javadoc.declared_in(cls, node, code) if cls.origin != "project" else ()
        return found

    def declared_names(self, api: str) -> list[str]:
        holder, _, member = api.rpartition(".")
        for cls in self._classes(api)[:1]:
            return [cls.name]
        for cls in self._classes(holder)[:1] if holder else ():
            holders = [method.declaring for method in overloads_of(cls, member).methods]
            holders += [field.declaring] if (field := field_of(cls, member)) else [cls] * (member == "new")
            return sorted({f"{each.name}.{member}" for each in holders})
        return []

    def documentation(self, api: str) -> list[Documentation]:
        holder, _, member = api.rpartition(".")
        for cls in self._classes(api)[:1]:
            return self._written(cls, cls.name) or [javadoc.of_class(cls)]
        for cls in self._classes(holder)[:1] if holder else ():
            found: dict[tuple[str, ...], Documentation] = {}
            methods = overloads_of(cls, member).methods
            for method in [method for method in methods if not method.flags & PRIVATE] or methods:
                entry = javadoc.of_method(method.declaring, member, method.written)
                written = self._written(method.declaring, entry.api)
                entry = next((other for other in written if _types(other) == _types(entry)), entry)._replace(api=api)
                # A method without a comment of its own inherits that of the one it overrides.
                known = found.setdefault(method.target_parameters, entry)
                if not known.summary:
                    found[method.target_parameters] = known._replace(summary=entry.summary, details=entry.details)
            field = None if found else field_of(cls, member)
            written = self._written(field.declaring, f"{field.declaring.name}.{member}") if field else []
            return [*found.values(), *(entry._replace(api=api) for entry in written)]
        return []

    def _written(self, cls: ClassInfo, api: str) -> list[Documentation]:
        """What the source of a class says of it or of its member."""
        top = cls.name.removeprefix(f"{cls.package}.").partition(".")[0]
        for file in sorted(self._catalogue.by_name.get(top, ())):
            if self._project(None).scope(file).package == cls.package:
                return [entry for entry in self._declared(file) if entry.api == api]
        return []

    def providers(self, file: File | None, apis: frozenset[str], known: Providers, fresh: frozenset[str]) -> Providers:
        finder = self._finder(apis, known, fresh)
        if file is None:
            # Reading every class of every jar would take longer than resolving the corpus.
            names = [name for name in known.classes | apis if name.rpartition(".")[2] in fresh]
            # What Lombok generates stands in no file's text: the field `log`, and a builder in its outer class.
            outers = [cls.outer for name in names for cls in self._classes(name) if cls.outer and cls.root is not JDK]
            found = finder.among([*jdk_classes_naming(known.classes.intersection(names)), *outers])
            found = found._replace(words=found.words | ({"log"} if any(map(is_logger, names)) else set()))
            return found._replace(is_everywhere=True) if self._has_classpath else found
        if file.is_snippet or not contains(self._sources.text(file), finder.names):
            return Providers()
        scope = self._project(file).scope(file)
        return finder.among(with_nested(scope.declared(scope.package, name) for name in scope.record[2]))

    def aliases(self, file: File, apis: frozenset[str], names: frozenset[str]) -> Providers:
        return Providers()

    def namespace(self, file: File, declarations: Any) -> str:
        return str(declarations[0])


def _types(entry: Documentation) -> list[str]:
    return [written.rpartition(".")[2] for written in entry.inputs]


def _is_only_method(cls: ClassInfo, name: str) -> bool:
    field = field_of(cls, name)
    return bool(overloads_of(cls, name).methods) and not (field and not field.flags & PRIVATE)


def _callable_names(cls: ClassInfo) -> tuple[str, ...]:
    names = {"new", *(name for type in cls.lineage for name in type.cls.record[2])}
    return tuple(sorted(name for name in names if overloads_of(cls, name).methods))
