"""Draws an example's Groum: its steps from top to bottom in frames for control, and its objects beside them."""

from markupsafe import Markup, escape

from apimine.examples.model import Graph, GraphNode
from apimine.report.terminal import printable

# In pixels. Labels are set in a monospaced font, so their width is known.
_LETTER = 6.7
_BOX, _PILL, _HEAD = 24, 18, 20  # the heights of an action, an object and a frame's label
_GAP, _INSET, _CHANNEL = 10, 8, 44  # between rows; inside a frame; between the two columns
_LONGEST = 30  # letters of a label


def draw(graph: Graph) -> Markup:
    """Inline SVG. The page's style sheet colours it, and the page defines the marker `arrow`."""
    return Markup(_Drawing(graph).svg())


class _Drawing:
    def __init__(self, graph: Graph) -> None:
        self.nodes, self.edges = graph.nodes, graph.edges
        self.labels = [_shortened(printable(caption)) for caption in graph.captions]
        self.inside: dict[int | None, list[int]] = {}
        depths: dict[int | None, int] = {None: -1}
        for number, node in enumerate(self.nodes):
            if node.kind != "data":
                self.inside.setdefault(node.within, []).append(number)
                depths[number] = depths[node.within] + 1
        self.right = max(self._width(n) + 2 * _INSET * depth for n, depth in depths.items() if n is not None) + 1
        self.ports: dict[int, tuple[int, int]] = {}  # where edges meet each node
        self.shapes: list[str] = []
        self.free = 1  # where the next object may start
        self.bottom = self._column(None, 1, 0) - _GAP

    def svg(self) -> str:
        objects = [self._width(number) for number, node in enumerate(self.nodes) if node.kind == "data"]
        width = self.right + (_CHANNEL + max(objects) if objects else 0) + 1
        height = max(self.bottom, self.free - 4) + 1
        steps = ", ".join(label for label, node in zip(self.labels, self.nodes, strict=True) if node.kind != "data")
        flows = "".join(self._flow(*edge) for edge in self.edges)
        return (
            f'<svg class="groum" role="img" aria-label="Object-usage graph: {escape(steps)}" '
            f'width="{width}" height="{height}" viewBox="0 0 {width} {height}">{"".join(self.shapes)}{flows}</svg>'
        )

    def _width(self, number: int) -> int:
        return round(len(self.labels[number]) * _LETTER) + 18

    def _column(self, within: int | None, top: int, depth: int) -> int:
        """Places the steps inside a control node, and returns where the next row starts."""
        left, right = 1 + _INSET * depth, self.right - _INSET * depth
        earlier: tuple[GraphNode, int] | None = None
        for number in self.inside.get(within, ()):
            node = self.nodes[number]
            if node.arm == "else" and (earlier is None or earlier[0].arm != "else"):
                self.shapes.append(f'<text class="word" x="{left}" y="{top + 6}">else</text>')
                top, earlier = top + _HEAD, None
            for source, target, _ in self.edges:
                if target == number and source not in self.ports and not self._is_made(source):
                    top = max(top, self._object(source, top + 3) - 3)
            if earlier and node.arm not in ("catch", "finally", "case"):
                self.shapes.append(f'<path class="order" d="M{(left + right) // 2} {earlier[1]}V{top}"/>')
            bottom = self._step(number, left, right, top, depth)
            earlier, top = (node, bottom), bottom + _GAP
        return top

    def _step(self, number: int, left: int, right: int, top: int, depth: int) -> int:
        node, label = self.nodes[number], escape(self.labels[number])
        self.ports[number] = right, top + _BOX // 2
        slot, bottom = len(self.shapes), top + _BOX
        if number in self.inside:
            bottom = self._column(number, top + _HEAD + 2, depth + 1) - _GAP + _INSET
        if node.kind == "control":
            kind, text = "control", f'<text class="word" x="{left + _INSET}" y="{top + 12}">{label}</text>'
        else:
            kind, text = (
                "api" if node.is_api else "action",
                f'<text x="{(left + right) // 2}" y="{top + 12}">{label}</text>',
            )
        box = f'<rect class="{kind}" x="{left}" y="{top}" width="{right - left}" height="{bottom - top}" rx="5"/>'
        self.shapes.insert(slot, box + text)
        for source, target, _ in self.edges:
            if source == number:
                self._object(target, top + _BOX - 4)
        return bottom

    def _is_made(self, value: int) -> bool:
        return any(target == value for _, target, _ in self.edges)

    def _object(self, number: int, wanted: int) -> int:
        left, top, width = self.right + _CHANNEL, max(wanted, self.free), self._width(number)
        self.ports[number] = left, top + _PILL // 2
        self.free = top + _PILL + 4
        self.shapes.append(
            f'<rect class="data" x="{left}" y="{top}" width="{width}" height="{_PILL}" rx="9"/>'
            f'<text x="{left + width // 2}" y="{top + _PILL // 2}">{escape(self.labels[number])}</text>'
        )
        return top

    def _flow(self, source: int, target: int, role: str) -> str:
        (x1, y1), (x2, y2) = self.ports[source], self.ports[target]
        # Values enter a step above its middle and leave it below; an object the other way round.
        y1, y2 = (y1 + 5, y2 - 2) if role == "definition" else (y1 + 2, y2 - 4)
        middle = self.right + _CHANNEL // 2
        kind = "flow" if role in ("definition", "receiver") else "flow passed"
        return f'<path class="{kind}" d="M{x1} {y1}C{middle} {y1} {middle} {y2} {x2} {y2}"/>'


def _shortened(label: str) -> str:
    """Keeps the end, which has the name of a method."""
    return label if len(label) <= _LONGEST else "…" + label[1 - _LONGEST :]
