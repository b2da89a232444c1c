"""Runs the commands and Python snippets of the docs and of every --help, and holds the reference to the program."""

import dataclasses
import inspect
import json
import re
import shlex
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import ThreadingHTTPServer
from pathlib import Path

import click
import docs_world
import jsonschema
import pytest
from click.testing import CliRunner

import apimine
from apimine import kernels
from apimine.cli import COMMANDS, group
from apimine.corpora.source import starter_list

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GAPS = ("…", "...")

# The docs' commands that cannot run here, by how they start.
NOT_RUN = {
    "python benchmarks/": "takes minutes, on large corpora",
    "python -m apimine.languages.java.make_table": "rewrites a file of the package",
    "python3 -m venv": "installing is for tests/test_install.py",
    "pip install": "needs the network",
    "./check": "runs these tests",
    "dask ": "a cluster on the loopback address stands for it",
}
# Output that comes from the JDK's source and from random responses is compared without its numbers.
OTHER_NUMBERS = ("apimine study",)


def commands_under(command, path=()):
    """Each command and group by its words, such as ("corpus", "add")."""
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands_under(command.get_command(context, name), (*path, name))


TREE = dict(commands_under(group))
LEAVES = {path: command for path, command in TREE.items() if not isinstance(command, click.Group)}


def blocks(page, *languages):
    found = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"))
    return [(language, text) for language, text in found if language in languages]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def steps(page):
    """Each command in the page's code blocks, with the output that is shown for it."""
    for language, block in blocks(page, "", "sh", "bash", "console"):
        text = block.replace("\\\n", " ")
        if text.startswith("$ "):
            yield from re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text)
        elif language or re.search(r"(?m)^(apimine|python|pip) ", text):
            for line in filter(None, text.splitlines()):
                yield from ((part.removeprefix(".venv/bin/"), "") for part in line.split(" && "))
        yield "cd .", ""


def mentions(page):
    return re.findall(r"`(apimine [^`]+)`", prose(page).replace("\n", " "))


def split(line):
    """The words of the command that a line names, and the rest."""
    words = shlex.split(line, comments=True)[1:]
    words = words if words[0] in (*COMMANDS, "--help", "--version") else ["show", *words]
    path = max((path for path in TREE if tuple(words[: len(path)]) == path), key=len)
    return path, words[len(path) :]


def is_complete(mention):
    """Neither a command's bare name, nor one with placeholders."""
    rest = split(mention)[1]
    return bool(rest) and not any(word in GAPS or re.match(r"\[|[A-Z]+\b", word) for word in rest)


def examples(command):
    return re.findall(r"(?m)^\s+(apimine .*)", (command.help or "").partition("Example")[2])


class Reader:
    """Types commands into a shell, after doing what the docs take for granted."""

    def __init__(self, folder, maven_url, tool, stack):
        self.folder = self.cwd = folder
        self.environment = docs_world.build(folder, maven_url)
        self.tool, self.stack = tool, stack

    def execute(self, *command):
        options = {"cwd": self.cwd, "env": self.environment, "encoding": "utf-8", "timeout": 300}
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout}\nIf an input is missing, add it to docs_world.py."
        return done.stdout

    def type(self, line):
        if line.startswith("cd "):
            self.cwd = self.folder / line[3:]
            return ""
        if completion := re.search(r"_APIMINE_COMPLETE=(zsh|fish)_source apimine", line):
            line = completion[0]  # the rest is for that shell
        assert re.search(r"^(apimine|javadoc) |_APIMINE_COMPLETE", line), f"{line}: run it here, or list it in NOT_RUN"
        assert not re.search(r"http://|ssh://|git[@:]", line), f"{line} would need the network"
        self.prepare(line)
        if re.search("compare.* --model", line) and "--projection" not in line:
            line += " --projection pca"  # UMAP is no development tool, and takes long to compile
        if "--scheduler" in line:
            line = re.sub(r"--scheduler[ =]\S+", f"--scheduler {self.cluster()}", line)
        return self.execute(self.tool("bash"), "-o", "pipefail", "-c", line.replace("/shared/projects", "src"))

    def prepare(self, line):
        if "add starter:java" in line:
            line += "".join(f" {source}" for source in starter_list("java"))
        for name, tag in re.findall(r"github(?::|\.com/)([\w./-]+)#?(\S*)", line):
            self.tool("git")
            docs_world.publish_repository(self.folder, name, tag)
        for name in re.findall(r"pypi:(\w+)", line):
            docs_world.publish_wheel(self.folder, name)
        if model := re.search(r"--model(?: (\w\S*))?", line):
            if " compare " in line:
                docs_world.write_encoder(self.cwd / (model[1] or "microsoft/graphcodebert-base"))
            else:
                docs_world.write_embedder(self.cwd / (model[1] or "Xenova/all-MiniLM-L6-v2"))
        if line.startswith("javadoc"):
            self.tool("javadoc")
        if "--javadoc" in line and not (self.cwd / "build").exists():
            self.type("javadoc -d build/apidocs -sourcepath src org.acme")
        if re.search("corpus (update|remove) commons-io", line):
            self.type("apimine corpus add maven:commons-io:commons-io:2.15.1" + " pypi:httpie" * ("starter:" in line))
        if "update --project" in line:
            self.cwd = self.folder / "src"  # a folder above the home folder is no project
            (self.cwd / "apimine.toml").write_text('[corpora]\ngson = "maven:com.google.code.gson:gson:2.10.1"')
        if "study analyze" in line:
            study = self.cwd / "study"
            if not study.exists():
                self.type("apimine study export Matcher.find -o study")
            docs_world.answer_study(study, self.cwd / "inbox" if "inbox" in line else study / "responses")
            (self.cwd / "qualtrics.csv").touch()

    def cluster(self):
        from distributed import LocalCluster

        options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "protocol": "tcp"}
        cluster = LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options)
        return self.stack.enter_context(cluster).scheduler_address


@pytest.fixture
def reader(tmp_path, tool):
    with ExitStack() as stack:
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), docs_world.Maven))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        yield Reader(tmp_path, f"http://127.0.0.1:{server.server_port}", tool, stack)


def without_numbers(text):
    return re.sub(r"\bS[0-9a-f]{8}\b|-?\d[\d.]*", "N", re.sub(" +", " ", text))


def assert_shows(printed, shown):
    """The docs may leave lines out."""
    remaining = iter(printed.splitlines())
    for line in shown.splitlines():
        assert line in GAPS or line in remaining, f"the docs show:\n{line}\nbut it printed:\n{printed}"


@pytest.mark.heavy
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_works_from_top_to_bottom(page, reader):
    if scripts := [text for _, text in blocks(page, "python")]:
        reader.execute(sys.executable, "-c", "\n".join(scripts))
    for line, shown in [*steps(page), *((line, "") for line in dict.fromkeys(mentions(page)) if is_complete(line))]:
        if not line.startswith(tuple(NOT_RUN)):
            blur = without_numbers if line.startswith(OTHER_NUMBERS) else str
            assert_shows(blur(reader.type(line)), blur(shown))


IN_PAGES = {line for page in PAGES for line, _ in steps(page)}
IN_HELP = {line for command in TREE.values() for line in examples(command)}


@pytest.mark.heavy
@pytest.mark.parametrize("line", sorted(IN_HELP - IN_PAGES))
def test_an_example_in_the_help_runs(line, reader):
    reader.type(line)


@pytest.mark.parametrize("path", TREE, ids=" ".join)
def test_the_help_has_an_example_and_explains_every_option(path):
    assert any(split(line)[0][: len(path)] == path for line in examples(TREE[path]))
    assert all(option.help for option in TREE[path].params if isinstance(option, click.Option))


def options_of(command):
    return {option.opts[0]: option for option in command.params if isinstance(option, click.Option)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_that_are_only_named_exist(page):
    for line in mentions(page):
        path, rest = split(line)
        assert path in LEAVES or not rest or rest[0].startswith("-") or "|" in rest[0], line
        known = {name for option in TREE[path].params for name in option.opts} | {"--help"}
        assert {word for word in rest if re.match(r"--?\w", word)} <= known, line
    for script, rest in re.findall(r"python (benchmarks/\w+\.py)([^`#\n]*)", page.read_text(encoding="utf-8")):
        source = (ROOT / script).read_text(encoding="utf-8")
        assert all(f'"{option}"' in source for option in re.findall(r" (--\w[\w-]*)", rest.partition(" -- ")[0])), rest


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(target))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def reference():
    """The text under each heading."""
    return dict(re.findall(r"(?ms)^#+ ([^\n]*)\n(.*?)(?=^#|\Z)", prose(ROOT / "docs/reference.md")))


def listed_options(section):
    return {
        name for cell in re.findall(r"(?m)^\| (.*?) \| ", section) for name in re.findall(r"[` ](--?\w[\w-]*)", cell)
    }


def test_the_reference_lists_exactly_the_commands_and_their_options():
    sections = reference()
    assert {title for title in sections if title.startswith("apimine ")} == {f"apimine {' '.join(p)}" for p in LEAVES}
    for path, command in LEAVES.items():
        own = sections[f"apimine {' '.join(path)}"]
        shared = [sections[f"{name.capitalize()} options"] for name in re.findall(r"\(#(\w+)-options\)", own)]
        listed = set().union(*map(listed_options, [own, *shared]))
        assert listed == {name for option in options_of(command).values() for name in option.opts}, path


def test_the_reference_names_every_schema_and_variable():
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    schemas = {path.name for path in (ROOT / "report_templates/schemas").glob("*.json")}
    assert schemas == set(re.findall(r"schemas/([\w-]+\.json)", text))
    code = "".join(
        path.read_text(encoding="utf-8") for top in ("miner", "corpora") for path in (ROOT / top).rglob("*.py")
    )
    assert set(re.findall(r'"(APIMINE_\w+)"', code)) == set(re.findall(r"`(APIMINE_\w+)`", text))


@pytest.mark.parametrize(("module", "title"), [(apimine, "Library"), (kernels, "Kernels")])
def test_the_reference_covers_every_public_name(module, title):
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]*)`", reference()[title]))))
    for name in module.__all__:
        item = getattr(module, name)
        parts = [name]
        if inspect.isfunction(item):
            parts += inspect.signature(item).parameters
        elif module is apimine:
            parts += [field.name for field in dataclasses.fields(item)] if dataclasses.is_dataclass(item) else []
            parts += getattr(item, "_fields", ())
        assert set(parts) <= named, name
        assert name in dir(module)


@pytest.mark.parametrize("kind", ["groum", "property"])
def test_a_graph_fits_its_schema(kind):
    done = CliRunner().invoke(group, ["graph", f"{ROOT}/benchmarks/sorts/sorts.py:merge_sort", "--kind", kind])
    schema = (ROOT / "report_templates/schemas/graph.json").read_text(encoding="utf-8")
    jsonschema.validate(json.loads(done.stdout), json.loads(schema))


def test_a_short_option_means_the_same_everywhere():
    meanings = {tuple(option.opts) for command in LEAVES.values() for option in options_of(command).values()}
    shorts = [opts[1] for opts in meanings - {("--patterns", "-n")} if len(opts) > 1]  # -n is "how many results"
    assert len(shorts) == len(set(shorts))


def test_mine_takes_the_options_of_show():
    about_output = {"--full", "--members", "--format", "--output"}
    options = {name[2:].removeprefix("no-").replace("-", "_") for name in set(options_of(TREE["show",])) - about_output}
    assert {name.rstrip("_") for name in inspect.signature(apimine.mine).parameters} == {"api", *options}
