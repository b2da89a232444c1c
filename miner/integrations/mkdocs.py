"""The MkDocs plugin: examples under the entries of mkdocstrings, and where a page says `<!-- apimine: API -->`."""

from pathlib import Path

from jinja2 import Environment
from mkdocs.config import config_options as options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from apimine.corpora.base import CorpusError
from apimine.errors import ApimineError
from apimine.integrations.mkdocs_slots import INSTRUCTION, MARK, find_slots
from apimine.integrations.shared import SHOWN_PATTERNS, Examples, Options, Slot, examples
from apimine.report.terminal import printable
from apimine.site import pages

_STYLE = "assets/apimine.css"
_logger = get_plugin_logger("apimine")


class Settings(Config):  # type: ignore[no-untyped-call]
    corpus = options.Type((list, str), default=[])
    exclude = options.Type((list, str), default=[])
    mkdocstrings = options.Type(bool, default=True)
    patterns = options.Type(int, default=SHOWN_PATTERNS)
    jobs = options.Optional(options.Type(int))


class Plugin(BasePlugin[Settings]):  # type: ignore[no-untyped-call]
    def on_config(self, config: MkDocsConfig) -> None:
        config.extra_css.append(_STYLE)

    @event_priority(-100)  # after the plugins that generate pages
    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        files.append(File.generated(config, _STYLE, content=pages.source(None, "site/fragment.css")))
        for file in files.documentation_pages():
            if _may_show_examples(file):
                # `--dirty` goes by the date of the page's own file, and would keep old examples.
                file.is_modified = lambda: True  # type: ignore[method-assign]

    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        """By now every page is HTML, so Markdown never sees mined text, and has escaped the marks inside code."""
        places = [(file.page, self._places(file.page)) for file in files if file.page]
        folder = Path(config.config_file_path or "mkdocs.yml").absolute().parent
        try:
            chosen = Options.checked({name: self.config[name] for name in Options.__struct_fields__})
            found = examples({slot for _, own in places for _, _, slot in own}, chosen, folder)
        except (ApimineError, CorpusError) as error:
            raise PluginError(printable(f"apimine: {error}")) from None
        for note in found.notes:
            _logger.warning(printable(note))
        if found.summary:
            _logger.info(printable(found.summary))
        for page, own in places:
            if own:
                _fill(page, own, found)

    def _places(self, page: Page) -> list[tuple[int, int, Slot]]:
        html = page.content or ""
        places = find_slots(html, page.markdown or "") if "doc-object" in html or "apimine:" in html else []
        return [place for place in places if self.config.mkdocstrings or not place[2].is_automatic]


def _may_show_examples(file: File) -> bool:
    """Its last output tells of marks and entries that come from an included file."""
    output = Path(file.abs_dest_path)
    had_some = output.is_file() and b'<div class="apimine">' in output.read_bytes()
    return had_some or any(pattern.search(file.content_string) for pattern in (MARK, INSTRUCTION))


def _fill(page: Page, places: list[tuple[int, int, Slot]], found: Examples) -> None:
    html, parts, done = page.content or "", [], 0
    for (start, end, slot), block in zip(places, found.blocks([slot for _, _, slot in places]), strict=True):
        parts += [html[done:start], pages.fragment(block.entry, block.patterns, name=block.name) if block else ""]
        done = end
        if not block and not slot.is_automatic:
            _logger.warning(printable(f"{page.file.src_uri}: {found.reasons[slot.api]}"))
    page.content = "".join([*parts, html[done:]])
