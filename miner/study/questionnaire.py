"""One participant's questionnaire, as every format shows it. It holds nothing that the key must keep secret."""

import re
from typing import Literal, NamedTuple

from apimine.examples.model import Listing
from apimine.study.key import Item, Key, Shown, Turn
from apimine.study.wording import Prompt

CONSENT = "consent"


class Field(NamedTuple):
    id: str
    text: str
    kind: Literal["choice", "scale", "side", "number", "text", "group"]
    options: tuple[str, ...] = ()
    listing: Listing | None = None  # the use to sort


class Panel(NamedTuple):
    title: str
    listings: list[Listing]


class Page(NamedTuple):
    id: str  # `consent`, `background`, or `q1` and so on for the items
    heading: str
    text: str
    fields: list[Field]
    panels: tuple[Panel, ...] = ()
    language: str = ""

    @property
    def is_item(self) -> bool:
        return bool(self.language)

    @property
    def paragraphs(self) -> list[str]:
        return [" ".join(part.split()) for part in self.text.split("\n\n") if part.strip()]


class Questionnaire(NamedTuple):
    study: str
    participant: str
    title: str
    pages: list[Page]
    closing: str

    @property
    def items(self) -> list[Page]:
        return [page for page in self.pages if page.is_item]


def is_about_item(question: str) -> bool:
    """Whether this is the id of an item's question, and not of the consent or a background question."""
    return bool(re.match(r"q\d", question))


def questionnaire(key: Key, participant: str) -> Questionnaire:
    wording, pages = key.wording, []
    if wording.consent.strip():
        agree = Field(CONSENT, wording.consent_question, "choice", wording.consent_options)
        pages.append(Page(CONSENT, "Consent", wording.consent, [agree]))
    about = [
        Field(each.id, each.text, "choice" if each.options else "number" if each.number else "text", (*each.options,))
        for each in wording.background
    ]
    if about:
        pages.append(Page("background", "About you", "", about))
    for number, turn in enumerate(key.participants[participant], 1):
        item = key.items[turn.item]
        pages.append(_page(f"q{number}", item, turn, wording.prompt(item.task)))
    return Questionnaire(key.study, participant, wording.title, pages, wording.closing)


def _page(name: str, item: Item, turn: Turn, prompt: Prompt) -> Page:
    api = item.title or item.name
    question = prompt.question.replace("{api}", api)
    panels = [list(map(_listing, panel)) for panel in (item.panels[::-1] if turn.is_swapped else item.panels)]
    fields = [Field(name, question, "side" if item.task == "comparison" else "scale", (*prompt.options,))]
    if item.task == "labelling":
        fields = [Field(f"{name}_{at}", question, "group", (), panels[0][use]) for at, use in enumerate(turn.order, 1)]
    titles = {
        "labelling": (),
        "comparison": ("Set A", "Set B"),
        "usefulness": ("Examples",),
        "representativeness": ("Example", "Uses"),
    }[item.task]
    text = prompt.instructions.replace("{api}", api)
    return Page(name, api, text, fields, tuple(map(Panel, titles, panels)), item.language)


def _listing(shown: Shown) -> Listing:
    return Listing(shown.code, shown.marked)
