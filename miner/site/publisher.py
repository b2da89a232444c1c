"""Mines the APIs of a site, and renders all its files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile

from apimine.errors import NoUsesError
from apimine.index.executor import Executor, batched
from apimine.index.scope import Scope
from apimine.index.view import View
from apimine.languages.naming import package_and_classes
from apimine.plural import counted
from apimine.redaction import mask_prose
from apimine.site import addresses, javadoc, pages, plain
from apimine.site.census import Census
from apimine.site.mining import Mined, Miner
from apimine.site.model import Contents, Heading, Holder, by_use
from apimine.site.selection import select
from apimine.site.settings import SiteOptions

_BATCH_PAGES = 50
_NAMED_PREFIXES = 3  # in a message
_LONGEST_SUBJECT = 40  # characters


class Publisher:
    def __init__(self, options: SiteOptions, scope: Scope, executor: Executor) -> None:
        """Does the mining."""
        self.options, self.scope, self.executor = options, scope, executor
        self.javadoc = javadoc.Javadoc(options.javadoc) if options.javadoc else None
        self.prefixes = options.settings.apis or (self.javadoc.packages if self.javadoc else ())
        pages.check_templates(options.templates)
        self.miner = Miner(Census.take(scope, executor, self.prefixes), options.settings, options.device, executor)
        self.miner.overloads = self.javadoc.overloads if self.javadoc else {}
        self.selection = select(self.miner, self.prefixes)
        self.mined = self.selection.mined
        self.notes = [*self.miner.notes, *self.selection.notes, *self.miner.idle_settings(self.mined)]

    def nothing_to_publish(self) -> NoUsesError:
        named, others = ", ".join(self.prefixes[:_NAMED_PREFIXES]), self.prefixes[_NAMED_PREFIXES:]
        what = f"API of {named}{' and others' * bool(others)}" if named else "API"
        hints = [*self.notes, "`apimine apis` lists what is used, and `--min-uses` lowers the bar."]
        uses = counted(self.options.settings.min_uses, "use")
        return NoUsesError(self.scope.nothing(f"{what} with {uses} or more"), hints)

    def hides_any(self, names: Iterable[str]) -> bool:
        """Whether one of these files of a site is the page of an API that apimine.toml hides."""
        census = self.miner.census
        apis = [*filter(census.hidden(self.options.settings.hide), census.languages), *self.miner.withheld]
        pages = {name.removeprefix(javadoc.SITE).rpartition(".")[0] + "." for name in names}
        return any(addresses.api_path(api, "") in pages for api in apis)

    def files(self) -> Iterator[tuple[str, bytes]]:
        folder = javadoc.SITE if self.options.javadoc else ""
        yield from ((folder + name, text.encode(errors="backslashreplace")) for name, text in self._pages())
        if self.javadoc:
            yield from self.javadoc.with_examples(self.mined, "html" in self.options.formats, self.options.templates)

    def _pages(self) -> Iterator[tuple[str, str]]:
        options, contents = self.options, self._contents()
        batches = batched(self.mined.values(), lambda _: 1, _BATCH_PAGES, _BATCH_PAGES)
        for found in self.executor.map("Writing pages", partial(_api_files, options, contents), batches):
            yield from found
        if "html" in options.formats:
            yield from pages.front_files(contents, options.templates)
            for holder in contents.holders.values():
                yield addresses.holder_path(holder.name), pages.holder_page(contents, holder, options.templates)
        if "markdown" in options.formats:
            yield "index.md", plain.index_markdown(contents)
            yield "llms.txt", plain.llms_text(contents)
            for holder in contents.holders.values():
                yield addresses.holder_path(holder.name, "md"), plain.holder_markdown(holder)
        if "json" in options.formats:
            yield "index.json", plain.index_json(contents)

    def _contents(self) -> Contents:
        groups: dict[str, list[Heading]] = defaultdict(list)
        for heading, _ in self.mined.values():
            groups[heading.holder].append(heading)
        holders: list[Holder] = []
        for view in self.scope.views():
            own = [by_use(members) for _, members in sorted(groups.items()) if members[0].language == view.language]
            batches = batched(own, lambda _: 1, _BATCH_PAGES, _BATCH_PAGES)
            for found in self.executor.map("Reading documentation", partial(_holders, view), batches):
                holders += found
        holders.sort(key=lambda holder: (-holder.uses, holder.name))
        return Contents(
            self.options.settings.title or f"{_subject(self.prefixes)} examples",
            tuple(corpus.name for corpus in self.scope.corpora),
            any(corpus.is_sample for corpus in self.scope.corpora),
            {holder.name: holder for holder in holders},
            self.javadoc.links([*groups, *self.mined]) if self.javadoc else {},
        )


def _subject(prefixes: Sequence[str]) -> str:
    """For the default title: the prefixes if they are short, or else the package that holds them all."""
    if len(prefixes) == 1 or 0 < len(", ".join(prefixes)) <= _LONGEST_SUBJECT:
        return ", ".join(prefixes)
    levels = zip(*(prefix.split(".") for prefix in prefixes), strict=False)
    common = [parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, levels)]
    return ".".join(common) if len(common) > 1 else "API"


def _holders(view: View, groups: Sequence[tuple[Heading, ...]]) -> list[Holder]:
    holders = []
    for members in groups:
        name = members[0].holder
        kinds = {item.kind for item in view.workspace.lookup(name) if item.api == name}
        guessed = package_and_classes(name)[0]
        is_class = any(member.is_class for member in members)
        is_module = not is_class and ("module" in kinds or (not kinds and guessed == name))
        package = name if is_module else package_and_classes(name.rpartition(".")[0])[0]
        summary = mask_prose(next((item.summary for item in view.workspace.documentation(name)), ""))
        holders.append(Holder(name, package or "(unnamed)", is_module, summary, members))
    return holders


def _api_files(options: SiteOptions, contents: Contents, batch: Iterable[Mined]) -> list[tuple[str, str]]:
    found = []
    for mined in batch:
        entry, path = mined.entry, partial(addresses.api_path, mined.heading.api)
        if "html" in options.formats:
            found.append(
                (path("html"), pages.api_page(contents, entry, options.templates, "markdown" in options.formats))
            )
        if "markdown" in options.formats:
            found.append((path("md"), plain.api_markdown(contents, entry)))
        if "json" in options.formats:
            found.append((path("json"), plain.api_json(contents, entry)))
    return found
