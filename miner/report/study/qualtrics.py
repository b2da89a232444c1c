"""A questionnaire in Qualtrics' Advanced Format for text import."""

import re
from collections.abc import Iterator

from apimine.examples.model import Listing
from apimine.report.terminal import printable
from apimine.study.questionnaire import Field, Questionnaire
from apimine.study.responses import COMMENT

_CODE_STYLE = "white-space:pre-wrap;font:13px/1.5 monospace;text-align:left;background:#f6f7f9;padding:8px"


def survey(form: Questionnaire) -> bytes:
    return ("\n\n".join(_blocks(form)) + "\n").encode()


def _blocks(form: Questionnaire) -> Iterator[str]:
    def question(kind: str, name: str, *lines: str) -> str:
        # The id becomes the column's name in the export, so it says which study and form were answered.
        return "\n".join([f"[[Question:{kind}]]", f"[[ID:{form.study}_{form.participant}_{name}]]", *lines])

    yield "[[AdvancedFormat]]"
    yield "[[Block:Start]]"
    yield question(
        "TE:SingleLine", "participant", f"<h2>{_text(form.title)}</h2>Your participant code, if you have one"
    )
    for place, page in enumerate(form.pages, 1):
        yield f"[[Block:{page.id}]]"  # a block starts a page
        paragraphs = "".join(f"<p>{_text(paragraph)}</p>" for paragraph in page.paragraphs)
        # With a digit first, it cannot be the id of a background question.
        yield question("DB", f"{place}_intro", f"<h3>{_text(page.heading)}</h3>{paragraphs}")
        shown = [
            f"<h4>{panel.title}</h4>" * (number == 0) + _code(listing)
            for panel in page.panels
            for number, listing in enumerate(panel.listings)
        ]
        for number, listing in enumerate(shown, 1):
            yield question("DB", f"{page.id}_code{number}", listing)
        for field in page.fields:
            text = (_code(field.listing) if field.listing else "") + _text(field.text)
            yield question(
                "MC:SingleAnswer:Vertical" if field.options else "TE:SingleLine", field.id, text, *_choices(field)
            )
        if page.is_item:
            yield question("TE:SingleLine", page.id + COMMENT, "Comment (optional)")


def _choices(field: Field) -> Iterator[str]:
    if field.options:
        yield "[[AdvancedChoices]]"
    for code, option in enumerate(field.options, 1):
        yield from (f"[[Choice:{code}]]", _text(option))


def _code(listing: Listing) -> str:
    lines = enumerate(map(_text, listing.code.split("\n")), 1)
    marked = "<br>".join(f"<b>{line}</b>" if number in listing.marked else line for number, line in lines)
    return f'<pre style="{_CODE_STYLE}">{marked}</pre>'


def _text(text: str) -> str:
    """One line that holds no HTML, no [[tag]] and no ${piped text}."""
    return re.sub(r"[&<>\[\]${]", lambda sign: f"&#{ord(sign[0])};", printable(text))
