"""Builds a site: chooses its APIs, mines them, and writes their pages."""

import logging
from collections.abc import Callable
from contextlib import closing
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from apimine.corpora.files import stamp
from apimine.errors import ApimineError
from apimine.index.memo import Memo
from apimine.index.scope import Scope
from apimine.plural import counted
from apimine.site.folder import Changes, Folder
from apimine.site.settings import SiteOptions

if TYPE_CHECKING:
    from apimine.index.executor import Executor


class Built(NamedTuple):
    apis: int
    changes: Changes
    left_out: str  # a sentence on the APIs that have no page


def build(options: SiteOptions, scope: Scope, output: Path, start_executor: "Callable[[], Executor]") -> Built:
    """If nothing has changed since the last build in this folder, no source file is read."""
    folder = Folder(output)
    for given in filter(None, (options.javadoc, options.templates)):
        if given.resolve().is_relative_to(folder.path) or folder.path.is_relative_to(given.resolve()):
            raise ApimineError(f"{output} and {given} must lie apart")
    inputs = [Path(str(files("apimine.report_templates"))), *filter(None, (options.templates, options.javadoc))]
    state = options, scope, [corpus.name for corpus in scope.corpora], list(map(_stamps, inputs))
    memo = Memo[tuple[dict[str, str] | None, int, str, list[str]]].of(scope, folder.path, state)
    written, apis, left_out, notes = memo.get() or (None, 0, "", [])
    if options.device != "gpu" and written == folder.files and folder.is_intact():
        changes = Changes(0, len(folder.files), 0)
    else:
        from apimine.site.publisher import Publisher

        with closing(scope), closing(start_executor()) as executor:
            publisher = Publisher(options, scope, executor)
            if not publisher.mined:
                # A mistyped prefix leaves the last site as it is, but hidden pages must not stay published.
                if publisher.hides_any(folder.files):
                    removed = counted(folder.write([]).removed, "file")
                    publisher.notes.append(f"removed {removed} from {output}, since it showed what is now hidden")
                raise publisher.nothing_to_publish()
            changes = folder.write(publisher.files())
        apis, left_out, notes = len(publisher.mined), publisher.selection.left_out, publisher.notes
        if not publisher.miner.has_failures:
            memo.put((folder.files, apis, left_out, notes))
    for note in notes:
        logging.getLogger("apimine").warning("%s", note)
    return Built(apis, changes, left_out)


def _stamps(folder: Path) -> list[tuple[str, str]]:
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".pyc"]
    return [(str(path), stamp(path.stat())) for path in paths]
