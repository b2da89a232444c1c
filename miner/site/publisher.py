"""From an order to the files of a site."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, takewhile

from apimine.errors import NoUsesError
from apimine.index.executor import Executor, batched
from apimine.index.scope import Scope
from apimine.index.view import View
from apimine.plural import counted
from apimine.redaction import mask_prose
from apimine.site import addresses, javadoc, pages, plain
from apimine.site.census import Census
from apimine.site.mining import Mined, Miner
from apimine.site.model import Contents, Heading, Holder, by_use
from apimine.site.settings import Order

_BATCH_PAGES = 50
_TITLED_PREFIXES = 3


class Publisher:
    def __init__(self, order: Order, scope: Scope, executor: Executor) -> None:
        """Does the mining."""
        self.order, self.scope, self.executor = order, scope, executor
        documented = javadoc.packages(order.javadoc) if order.javadoc else ()
        self.prefixes = order.settings.apis or documented
        pages.check_templates(order.templates)
        self.miner = Miner(Census.take(scope, executor, self.prefixes), order.settings, order.device, executor)
        self.mined = self._mine()
        self.miner.notes += self.miner.idle_settings(self.mined)

    def nothing_to_publish(self) -> NoUsesError:
        named, others = ", ".join(self.prefixes[:_TITLED_PREFIXES]), self.prefixes[_TITLED_PREFIXES:]
        what = f"API of {named}{' and others' * bool(others)}" if named else "API"
        hints = [*self.miner.notes, "`apimine apis` lists what is used, and `--min-uses` lowers the bar."]
        uses = counted(self.order.settings.min_uses, "use")
        return NoUsesError(self.scope.nothing(f"{what} with {uses} or more"), hints)

    def hides_any(self, names: Iterable[str]) -> bool:
        """Whether one of these files of a site is the page of an API that apimine.toml hides."""
        census = self.miner.census
        apis = [*filter(census.hidden(self.order.settings.hide), census.languages), *self.miner.withheld]
        pages = {name.removeprefix(javadoc.SITE).rpartition(".")[0] + "." for name in names}
        return any(addresses.api_path(api, "") in pages for api in apis)

    def files(self) -> Iterator[tuple[str, bytes]]:
        folder = javadoc.SITE if self.order.javadoc else ""
        yield from ((folder + name, text.encode(errors="backslashreplace")) for name, text in self._pages())
        if self.order.javadoc:
            has_pages = "html" in self.order.formats
            yield from javadoc.with_examples(self.order.javadoc, self.mined, has_pages, self.order.templates)

    def _mine(self) -> dict[str, Mined]:
        census, settings = self.miner.census, self.order.settings
        under = {prefix: census.under(prefix) for prefix in self.prefixes or [""]}
        is_hidden = census.hidden(settings.hide)
        languages = {api: language for found in under.values() for api, language in found.items()}
        calls = {api: census.calls[language][api] for api, language in languages.items() if not is_hidden(api)}
        # Calls through subclasses come to light only in the mining, so an API that is named gets its chance.
        named = {api for found in under.values() if len(found) == 1 for api in found}
        waiting = [api for api in calls if calls[api] >= settings.min_uses or api in named]
        waiting.sort(key=lambda api: (-calls[api], api))
        mined: dict[str, Mined] = {}
        most = min(settings.top or len(waiting), len(waiting))
        asked_for = {api for prefix, found in under.items() if prefix and not census.is_public(prefix) for api in found}
        public = (api for api in waiting if api in asked_for or census.is_public(api))
        while tried := list(islice(public, most - len(mined))):  # a few turn out to have only copied uses
            fresh = self.miner.mine({api: languages[api] for api in tried})
            mined |= {api: fresh[api] for api in tried if api in fresh}
        if languages and not calls:
            self.miner.notes.append("apimine.toml hides every API that is used")
        if settings.apis and not settings.top:
            empty = [prefix for prefix, found in under.items() if mined.keys().isdisjoint(found)]
            self.miner.notes += [f"{prefix} has no API with enough uses" for prefix in empty if mined]
        return mined

    def _pages(self) -> Iterator[tuple[str, str]]:
        order, contents = self.order, self._contents()
        batches = batched(self.mined.values(), lambda _: 1, _BATCH_PAGES, _BATCH_PAGES)
        for found in self.executor.map("Writing pages", partial(_api_files, order, contents), batches):
            yield from found
        if "html" in order.formats:
            yield from pages.front_files(contents, order.templates)
            for holder in contents.holders.values():
                yield addresses.holder_path(holder.name), pages.holder_page(contents, holder, order.templates)
        if "markdown" in order.formats:
            yield "index.md", plain.index_markdown(contents)
            yield "llms.txt", plain.llms_text(contents)
            for holder in contents.holders.values():
                yield addresses.holder_path(holder.name, "md"), plain.holder_markdown(holder)
        if "json" in order.formats:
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
        subject = ", ".join(self.prefixes) if 0 < len(self.prefixes) <= _TITLED_PREFIXES else "API"
        return Contents(
            self.order.settings.title or f"{subject} examples",
            tuple(corpus.name for corpus in self.scope.corpora),
            any(corpus.is_sample for corpus in self.scope.corpora),
            {holder.name: holder for holder in holders},
        )


def _holders(view: View, groups: Sequence[tuple[Heading, ...]]) -> list[Holder]:
    holders = []
    for members in groups:
        name = members[0].holder
        kinds = {item.kind for item in view.workspace.lookup(name) if item.api == name}
        parts = name.split(".")
        # A class that nothing declares is known by its capital.
        is_module = "module" in kinds or not (kinds or any(map(_is_class_name, parts)))
        package = name if is_module else ".".join(takewhile(lambda part: not _is_class_name(part), parts[:-1]))
        summary = mask_prose(next((item.summary for item in view.workspace.documentation(name)), ""))
        holders.append(Holder(name, package or "(unnamed)", is_module, summary, members))
    return holders


def _is_class_name(part: str) -> bool:
    return part.lstrip("_")[:1].isupper()


def _api_files(order: Order, contents: Contents, batch: Iterable[Mined]) -> list[tuple[str, str]]:
    found = []
    for mined in batch:
        entry, path = mined.entry, partial(addresses.api_path, mined.heading.api)
        if "html" in order.formats:
            found.append((path("html"), pages.api_page(contents, entry, order.templates, "markdown" in order.formats)))
        if "markdown" in order.formats:
            found.append((path("md"), plain.api_markdown(contents, entry)))
        if "json" in order.formats:
            found.append((path("json"), plain.api_json(contents, entry)))
    return found
