"""The Python front end: from source text to functions in the shared form, with each call resolved to an API.

Take this file:

    from pathlib import Path
    def first(path: Path): return path.read_text()

1. `syntax` parses it. `Python.declarations` keeps what other files need: the import and the signature of `first`.
2. `PythonWorkspace.analyse` hands the tree to `lower`, which walks each function and tracks its variables' values.
3. For `path.read_text()`, `lower` asks `resolve` for the class `Path` and for its member `read_text`. The call becomes
   a `Call` whose target is `pathlib.Path.read_text`.
4. If the function is chosen as an example, `render` writes it out with its imports.

`prefilter` tells which files a query need not analyse. Imports point one way: `resolve` uses `syntax`, and the other
three use those two.
"""

from apimine.languages.base import Language
from apimine.languages.python.language import Python

LANGUAGE: Language = Python()
