"""The Java front end: from source text to functions in the shared form, with each call resolved to an API.

Take this file:

    import java.io.*;
    class Copy { int first(FileReader in) throws IOException { return in.read(); } }

1. `syntax` parses it. `Java.declarations` keeps what other files need: the imports and the header of `first`.
2. `JavaWorkspace.analyse` hands the tree to `lower`, which walks each method.
3. For `in.read()`, `lower` asks `resolve` for the type `FileReader` and for its method `read` without arguments. The
   call becomes a `Call` whose target is `java.io.FileReader.read`.
4. If the method is chosen as an example, `render` writes it out with its imports.

`prefilter` tells which files a query need not analyse. Imports point one way: `resolve` uses `syntax`, and the other
three use those two.
"""

from collections.abc import Iterator
from typing import Any

from apimine.languages.base import Definition, Environment, File, Language, Sources, Workspace
from apimine.languages.java.render.javadoc import describe
from apimine.languages.java.syntax.declarations import file_record
from apimine.languages.java.syntax.definitions import definitions
from apimine.languages.java.syntax.outline import declarations_tree
from apimine.languages.java.workspace import JavaWorkspace


class Java:
    def code(self, path: str, text: bytes) -> bytes:
        return b"//" + text[2:] if text.startswith(b"#!") else text

    def declarations(self, file: File, code: bytes) -> Any:
        if file.is_snippet or file.is_page:  # no other file may see them
            return "", [], {}
        return file_record(declarations_tree(code), code)

    def definitions(self, file: File, declarations: Any) -> Iterator[Definition]:
        return definitions(declarations)

    def describe(self, code: bytes, start: int, end: int) -> tuple[str, str]:
        return describe(code, start, end)

    def imported_as(self, code: bytes, name: str) -> set[str]:
        return set()

    def workspace(self, sources: Sources, environment: Environment) -> Workspace:
        return JavaWorkspace(sources, environment)


LANGUAGE: Language = Java()
