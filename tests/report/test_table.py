import pytest

from apimine.report.table import Table, render


@pytest.mark.parametrize("width", [25, 50, 80])
def test_a_narrow_terminal_gets_every_figure_beside_its_row_and_under_its_heading(width):
    headings = ["Name", *(f"heading{number}" for number in range(9))]
    rows = [[name, *(f"{name}{number}" for number in range(9))] for name in ("first", "second")]
    text = render([Table("Title", headings, rows, note="a long note " * 20)], {}, "text", width)
    assert max(map(len, text.splitlines())) <= width
    _, *blocks, _ = text.split("\n\n")
    read = {}
    for top, *lines in (map(str.split, block.splitlines()) for block in blocks):
        read |= {(line[0], heading): cell for line in lines for heading, cell in zip(top, line, strict=True)}
    assert read == {(row[0], heading): cell for row in rows for heading, cell in zip(headings, row, strict=True)}


def test_a_long_name_is_broken_at_its_dots_so_that_its_figures_fit():
    name = "org.springframework.beans.factory.support.DefaultListableBeanFactory.getBean"
    text = render([Table("Title", ["API", "uses", "projects"], [[name, "1,200", "3"]])], {}, "text", 50)
    assert max(map(len, text.splitlines())) <= 50
    *pieces, uses, projects = text.split()[4:]
    assert ("".join(pieces), uses, projects) == (name, "1,200", "3")
    assert all(piece.startswith(".") for piece in pieces[1:])
