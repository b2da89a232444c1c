"""Small corpora, and the command that builds their sites."""

import json
import re

from click.testing import CliRunner

from apimine.cli import group
from apimine.site.addresses import api_path

ATTACK = "</script></pre><img src=x onerror=window.hacked=1><script>window.hacked=1</script>"
ATTACK_PATH = "<img src=x onerror=window.hacked=1>"
PUT = "acme.Box.put"

BOX = f"""package acme;

/** Holds things. */
public class Box {{
    /** Makes an empty one. */
    public Box() {{}}

    /** Stores {{@code {ATTACK}}} safely. */
    public boolean put(String thing) {{ return true; }}

    /** Stores several. */
    public boolean put(String thing, int count) {{ return true; }}

    /** Differs in case only. */
    public void puT(String thing) {{}}

    /** Shares its name with a folder's own page. */
    public int index() {{ return 0; }}

    /** Nobody calls this. */
    public void unused() {{}}
}}
"""
BODIES = {
    "fill": "Box box = new Box();\nfor (String name : names) {\n    box.put(name);\n}\nint size = box.index();",
    "check": 'if (!given.put("%s", 2)) {\n    throw new IllegalStateException();\n}',
    "shout": "given.puT(names.get(0).trim());",
}


def client(name, text=ATTACK):
    methods = [
        f"void {method}{name}(Box given, List<String> names) {{\n{body.replace('%s', text)}\n}}"
        for method, body in BODIES.items()
    ]
    return "\n".join(["package app;", "import acme.Box;", "import java.util.List;", f"class {name} {{", *methods, "}"])


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def java_corpus(folder):
    clients = {f"app/{ATTACK_PATH}/{name}.java": client(name) for name in "ABCDEF"}
    return write(
        folder, {"lib/pom.xml": "<project/>", "app/pom.xml": "<project/>", "lib/acme/Box.java": BOX, **clients}
    )


def python_corpus(folder):
    library = '''class Pot:
    """Cooks."""

    def stir(self, times=1):
        """Stir it."""
        return times

    def _scrub(self):
        pass


def boil(pot):
    """Boil it."""
'''
    use = "import kitchen\n\ndef cook{0}():\n    pot = kitchen.Pot()\n    pot.stir({1!r})\n    pot._scrub()\n"
    return write(
        folder,
        {
            "lib/pyproject.toml": "[project]\nname = 'kitchen'",
            "lib/kitchen/__init__.py": "from kitchen.pots import Pot, boil\n__all__ = ['Pot', 'boil']",
            "lib/kitchen/pots.py": library,
            "app/pyproject.toml": "[project]\nname = 'app'",
            **{f"app/meal{number}.py": use.format(number, ATTACK) for number in range(6)},
        },
    )


def apimine(*arguments):
    """Runs in this process, and raises what the command does."""
    jobs = () if "-j" in arguments else ("-j", "1")
    return CliRunner().invoke(group, [*map(str, arguments), *jobs], catch_exceptions=False, standalone_mode=False)


def rules(project, *rows):
    """Writes an apimine.toml. Each row has an API, a use, and the rest of the rule."""
    text = "".join(f'[[site.example]]\napi = "{api}"\nuse = "{use}"\n{decision}\n' for api, use, decision in rows)
    write(project, {"apimine.toml": text})


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def data(site, api):
    return json.loads((site / api_path(api, "json")).read_text())


def example_files(site, api=PUT):
    return [re.sub(".*/", "", pattern["example"]["source"]) for pattern in data(site, api)["answer"]["patterns"]]
