"""The MkDocs plugin. It puts examples where a page says `<!-- apimine: API -->` or `<!-- apimine: API 2 -->`."""

import re
from pathlib import Path

from mkdocs.config import config_options as options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, get_plugin_logger
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from apimine.corpora.base import CorpusError
from apimine.errors import ApimineError
from apimine.integrations.shared import SHOWN_PATTERNS, examples
from apimine.report.terminal import printable
from apimine.site import pages

_MARK = re.compile(r"<!--\s*apimine:\s*([^\s<>]+)(?:\s+([1-9]\d{0,3}))?\s*-->")
_STYLE = "assets/apimine.css"
_logger = get_plugin_logger("apimine")


class Settings(Config):  # type: ignore[no-untyped-call]
    corpus = options.ListOfItems(options.Type(str), default=[])
    patterns = options.Type(int, default=SHOWN_PATTERNS)
    jobs = options.Optional(options.Type(int))


class Plugin(BasePlugin[Settings]):  # type: ignore[no-untyped-call]
    def on_config(self, config: MkDocsConfig) -> None:
        if self.config.patterns < 1:
            raise PluginError("apimine: patterns must be at least 1")
        config.extra_css.append(_STYLE)

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        files.append(File.generated(config, _STYLE, content=pages.source(None, "site/fragment.css")))
        names: set[str] = set()
        for file in files.documentation_pages():
            if marks := [mark[1] for mark in _MARK.finditer(file.content_string)]:
                names.update(marks)
                # `--dirty` goes by the date of the page's own file, and would keep old examples.
                file.is_modified = lambda: True  # type: ignore[method-assign]
        folder = Path(config.config_file_path or "mkdocs.yml").absolute().parent
        try:
            self.found = examples(names, self.config.corpus, folder, self.config.jobs)
        except (ApimineError, CorpusError) as error:
            raise PluginError(f"apimine: {error}") from None
        for note in self.found.notes:
            _logger.warning(printable(note))

    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        """After the Markdown, which thus never sees mined text, and has escaped the marks inside code."""

        def fill(mark: re.Match[str]) -> str:
            if entry := self.found.entries.get(mark[1]):
                return pages.fragment(entry, int(mark[2] or self.config.patterns))
            reason = self.found.reasons.get(mark[1], f"the mark for {mark[1]} must stand in a page's own file")
            _logger.warning(printable(f"{page.file.src_uri}: {reason}"))
            return ""

        return _MARK.sub(fill, html)
