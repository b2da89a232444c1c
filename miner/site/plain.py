"""The site as Markdown and JSON, and its llms.txt (https://llmstxt.org)."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from posixpath import dirname, relpath

from apimine.plural import counted
from apimine.report import Options, wording
from apimine.report.json import to_data
from apimine.report.markdown import fenced, pattern_blocks, prose, shares, span
from apimine.report.terminal import printable
from apimine.site.addresses import api_path, holder_path
from apimine.site.model import Contents, Entry, Heading, Holder

SCHEMA_VERSION = 1
MINED = "These examples were mined from source code, and not written or reviewed as documentation."
_OPTIONS = Options(full=False, members=False, colour=False, width=100)


def api_markdown(contents: Contents, entry: Entry) -> str:
    answer, heading = entry.answer, contents.apis[entry.answer.api]
    signatures = [printable(item.signature) for item in heading.documentation]
    blocks = [
        f"# {span(answer.api)}",
        fenced(signatures, answer.language) if signatures else "",
        _sentence(heading.summary),
    ]
    blocks += [f"{entry.totals}. {entry.sampling}".strip(), f"> {_notice(contents)}"]
    for section in entry.sections:
        blocks += [f"## {prose(section.pattern.title)}", *pattern_blocks(section.pattern, answer.language, _OPTIONS)]
    if rows := [f"- {name}: {shares(entries)}" for name, entries in wording.summary(answer).items()]:
        blocks += ["## Statistics", "\n".join(rows)]
    return _document(blocks)


def holder_markdown(holder: Holder) -> str:
    folder = dirname(holder_path(holder.name))
    rows = [
        _link(member, holder.label(member), relpath(api_path(member.api, "md"), folder)) for member in holder.members
    ]
    return _document([f"# {span(holder.name)}", _sentence(holder.summary), "\n".join(rows)])


def index_markdown(contents: Contents) -> str:
    blocks = list(_opening(contents))
    for package in contents.packages.values():
        rows = [_link(holder, holder.short, holder_path(holder.name, "md")) for holder in package.holders]
        blocks += [f"## {span(package.name)}", "\n".join(rows)]
    return _document(blocks)


def llms_text(contents: Contents) -> str:
    blocks = list(_opening(contents))
    for holder in contents.holders.values():
        rows = [_link(member, member.api, api_path(member.api, "md")) for member in holder.members]
        blocks += [f"## {span(holder.name)}", "\n".join(rows)]
    return _document(blocks)


def api_json(contents: Contents, entry: Entry) -> str:
    documentation = contents.apis[entry.answer.api].documentation
    patterns = tuple(section.pattern for section in entry.sections)
    return _json(
        api=entry.answer.api,
        uses=entry.uses,
        projects=entry.projects,
        documentation=[{"signature": item.signature, "summary": item.summary} for item in documentation],
        anchors=[section.anchor for section in entry.sections],
        names=[section.use for section in entry.sections],
        answer=to_data(replace(entry.answer, patterns=patterns)),
    )


def index_json(contents: Contents) -> str:
    apis = [
        {
            "api": heading.api,
            "language": heading.language,
            "uses": heading.uses,
            "projects": heading.projects,
            "summary": heading.summary,
            "path": api_path(heading.api, "json"),
        }
        for heading in contents.apis.values()
    ]
    return _json(title=contents.title, corpora=contents.corpora, sample=contents.is_sample, apis=apis)


def _opening(contents: Contents) -> Iterator[str]:
    yield f"# {prose(contents.title)}"
    yield f"> Usage examples for {counted(len(contents.apis), 'API')}. {_notice(contents)}"
    yield f"Searched {', '.join(map(span, contents.corpora))}."


def _notice(contents: Contents) -> str:
    return wording.SAMPLE_NOTICE if contents.is_sample else MINED


def _link(target: Heading | Holder, name: str, path: str) -> str:
    return f"- [{span(name)}]({path}): {counted(target.uses, 'use')}. {prose(target.summary)}".rstrip()


def _sentence(text: str) -> str:
    """With words before it, so that it cannot open a list or a heading."""
    return text and f"From its documentation: {prose(text)}"


def _document(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _json(**fields: object) -> str:
    return json.dumps({"schema_version": SCHEMA_VERSION, **fields}, separators=(",", ":"), allow_nan=False) + "\n"
