import re

from apimine.cli.progress import Bar


def test_the_bar_leaves_room_for_the_echo_of_ctrl_c(monkeypatch, capsys):
    for name, value in {"COLUMNS": "50", "FORCE_COLOR": "1", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    bar = Bar()
    bar.due = 0
    bar.update("Searching java files", 1, 6)
    drawn = re.sub(r"\x1b\[[?\d;]*\w", "", capsys.readouterr().err).split("\r")[-1]
    bar.hide()
    assert "17%" in drawn
    assert len(drawn + "^C") < 50
