"""Titles for the uses that are declarations or handlers: "On a method with `@Scope`: `@Bean`"."""

from collections.abc import Mapping, Sequence

from apimine.examples.declarations import declared_kinds
from apimine.examples.excerpt import Excerpt
from apimine.groum import form
from apimine.groum.graph import Node
from apimine.groum.usages import closure_of
from apimine.patterns.idioms import quoted
from apimine.usage.attachments import Attachment, Relation, attachments, site_of
from apimine.usage.names import with_article
from apimine.usage.slicer import call_of

_LEADS = {
    "anonymous": "An anonymous class",
    "lambda": "A lambda",
    "override": "An override",
    "caught": "Caught",
}
_MEMBERS = {"field": "fields", "constructor": "a constructor", "method": "methods of its own"}
_MOST_NAMES = 3  # after one relation
_LONGEST = 110  # characters before the code
# These say what the usage is, so a title has them even if other patterns have them too.
_ESSENTIAL = (Relation.OVERRIDING, Relation.PASSED_TO, Relation.AROUND)


def declared_titles(excerpt: Excerpt, node: Node, strengths: Mapping[Node, float]) -> list[str]:
    """Best first. `strengths` says how well a node tells the pattern from the others."""
    occurrence, kind = excerpt.outline.occurrence, call_of(node).target.kind
    found = [each for each in attachments(occurrence, node) if excerpt.shows(each.node) and not each.is_local]
    found.sort(key=lambda each: (_rank(each.relation), -strengths.get(each.node, 0)))
    groups: dict[Relation, list[Attachment]] = {}
    for each in found:
        groups.setdefault(each.relation, []).append(each)
    phrases = [_phrase(relation, group, strengths) for relation, group in groups.items()]
    if kind == "caught" and Relation.RAISING not in groups and (outcome := _outcome(excerpt, node)):
        phrases.insert(Relation.AROUND in groups, outcome)
    if kind == "subtype":
        phrases += [f"with `{keyword}=`" for keyword in call_of(node).keywords]
        phrases = phrases or [_contents(excerpt, node)]
    site = with_article(site_of(node) or "declaration")
    lead = _LEADS.get(kind) or (site.capitalize() if kind == "subtype" else f"On {site}")
    lead = "Inside another annotation" if site_of(node) == "annotation" else lead
    is_second_telling = kind in ("caught", "anonymous") or any(
        strengths.get(group[0].node) for group in list(groups.values())[1:2]
    )
    counts = [2, 1, 3] if is_second_telling else [1, 2, 3]
    words = [" ".join(filter(None, [lead, _joined(phrases[:count])])) for count in counts]
    words = [each for each in words if len(each) <= _LONGEST] or words[-2:-1]
    closure, code = closure_of(node), _code(excerpt, node)
    if closure and kind == "subtype":
        return [f"`{closure.name}`, {each[0].lower()}{each[1:]}" for each in dict.fromkeys(words)]
    if kind == "override" and occurrence.function.is_declaration and occurrence.function.name:
        return [
            each.replace(lead, f"{lead} in `{occurrence.function.name}`,", 1).rstrip(",")
            for each in dict.fromkeys(words)
        ]
    titles = [f"{each}: `{code}`" if code else each for each in words]
    if closure and closure.name:
        titles.append(f"{words[0]}, as in `{closure.name}`" + f": `{code}`" * bool(code))
    return list(dict.fromkeys(titles))


def _joined(phrases: Sequence[str]) -> str:
    text = ", ".join(phrases)
    return text.replace(", with ", " and ") if text.startswith("with ") else text


def _rank(relation: Relation) -> int:
    return _ESSENTIAL.index(relation) if relation in _ESSENTIAL else len(_ESSENTIAL)


def _phrase(relation: Relation, group: Sequence[Attachment], strengths: Mapping[Node, float]) -> str:
    """With the names that tell the pattern, or else the first."""
    telling = [each for each in group if strengths.get(each.node) or relation is Relation.OVERRIDING]
    telling = telling or [group[-1 if relation is Relation.CALLING else 0]]  # the last call gives the result
    *names, last = [f"`{each.name}`" for each in telling[: 1 if relation is Relation.AROUND else _MOST_NAMES]]
    return f"{relation} {', '.join(names)}{' and ' * bool(names)}{last}"


def _contents(excerpt: Excerpt, node: Node) -> str:
    """What a class has that overrides nothing."""
    shown, closure = declared_kinds(excerpt), closure_of(node)
    if closure and not any(each.expressions or each.kind == "elsewhere" for each in closure.body):
        return "with no members"
    names = [name for kind, name in _MEMBERS.items() if kind in shown]
    return f"with {' and '.join(names[:2])}" if names else ""


def _outcome(excerpt: Excerpt, node: Node) -> str:
    """How a handler ends."""
    at = call_of(node).at
    clause = next(each for each in node.statement.clauses if each.start <= at < each.end)
    if all(each.kind == "other" for each in clause.body):
        return "and ignored"
    last = clause.body[-1]
    if excerpt.outline.place_of[last] not in excerpt.kept:
        return ""
    is_assigned = bool(excerpt.outline.place_of[last].assigns) and last.kind == "expression"
    if last.kind == "throw":
        is_new = any(isinstance(each, form.Call) for each in last.expressions)
        return "and turned into another exception" if is_new else "and thrown again"
    endings = {"continue": "and skipped", "break": "ending a loop"}
    if last.kind == "return" or is_assigned:
        return "with a fallback value" if last.expressions else "returning early"
    return endings.get(last.kind, "")


def _code(excerpt: Excerpt, node: Node) -> str:
    use, closure = call_of(node), closure_of(node)
    if use.target.kind in ("subtype", "override", "caught", "anonymous"):
        return ""
    idiom = quoted(excerpt.outline, closure if closure and use.target.kind == "lambda" else use)
    return ("@" * (use.target.kind == "decorator") + idiom.text) if idiom else ""
