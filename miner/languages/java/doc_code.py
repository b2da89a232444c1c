"""Analyses the code in documentation. Each block is a snippet that sees what a reader would assume."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from tree_sitter import Node

from apimine.groum.form import Function
from apimine.languages.base import File, Unit
from apimine.languages.java.resolve.classes import ClassInfo
from apimine.languages.java.resolve.files import Project
from apimine.languages.java.resolve.snippets import SnippetScope, parse_snippet
from apimine.languages.java.syntax.declarations import FileRecord, file_record
from apimine.languages.java.syntax.doc_code import in_comments, in_page
from apimine.languages.markup import span_of, wanted_spans

# From a snippet's code and tree, and a way to make its scope, to its functions.
Analyse = Callable[[bytes, Node, Callable[[dict[str, ClassInfo]], SnippetScope]], Unit]


class _DocScope(SnippetScope):
    """Documentation seldom imports its own project's classes."""

    def _last_resort(self, name: str) -> ClassInfo | None:
        own = (self.file.corpus, self.file.project)
        files = [file for file in self.project.catalogue.by_name.get(name, ()) if (file.corpus, file.project) == own]
        scopes = [scope for scope in map(self.project.scope, files) if name in scope.record[2]]
        public = {cls.name: cls for scope in scopes if (cls := scope.declared(scope.package, name)).is_api}
        return next(iter(public.values())) if len(public) == 1 else super()._last_resort(name)


def functions(
    project: Project,
    file: File,
    code: bytes,
    words: Collection[str] | None,
    offsets: Sequence[int] | None,
    analyse: Analyse,
) -> Iterator[Function]:
    """`project` is none in particular: to its documentation, a project is a library like any other."""
    earlier_imports: list[str] = []
    is_in_span = wanted_spans(code, words, offsets)
    for snippet in in_page(file.path, code) if file.is_page else in_comments(code, is_in_span):
        passage, is_wanted = snippet.passage(), is_in_span(*span_of([snippet.block]))
        if not (is_wanted or (file.is_page and b"import " in passage.code)):
            continue
        root = parse_snippet(passage.code)
        _, imports, classes = file_record(root, passage.code)
        if file.is_page:
            imports = earlier_imports = [*imports, *earlier_imports]
        if not is_wanted or root.has_error:
            continue
        package, host_imports = _surroundings(project.scope(file).record)
        record = package, [*imports, *host_imports], classes
        scope = partial(_DocScope, project, file._replace(is_snippet=True), record, passage.code)
        for function in analyse(passage.code, root, scope).functions:
            function.passage, function.owner = passage, ""
            # What the snippet itself declares is no API.
            function.calls = [call for call in function.calls if call.target.origin != "project"]
            yield function


def _surroundings(host: FileRecord) -> tuple[str, list[str]]:
    """A doc comment is read in its file's package, with its imports and the static members of its classes."""
    package, imports, classes = host
    own = [f"{package}.{name}".lstrip(".") for name in classes if name]
    return package, [*imports, *(f"static {name}.*" for name in own)]
