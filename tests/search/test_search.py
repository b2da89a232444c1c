"""The commands, on small corpora."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from apimine.corpora.folder import Folder
from apimine.errors import ApimineError, NoUsesError
from apimine.evaluation.search import score
from apimine.index.executor import Executor
from apimine.index.scope import Scope
from apimine.search import functions, segments
from apimine.search.request import Request, search

READ_LINE = "java.io.BufferedReader.readLine"


@pytest.fixture
def read_files(monkeypatch):
    paths, read = [], segments.read_files
    monkeypatch.setattr(segments, "read_files", lambda *given: paths.extend(f.path for f in given[1]) or read(*given))
    return paths


def test_callers_describe_an_api_and_the_best_described_one_is_the_example(find):
    for words, line in (("entries of a ledger", 10), ("banner of a server", 17)):
        first = find(words)[0]
        assert (first["api"], first["callers"], first["example"]["line"]) == (READ_LINE, 2, line)


def test_the_direction_of_a_conversion_decides(find):
    assert find("bytes to hex")[0]["api"] == "codec.Codec.pack"
    assert find("hex to bytes")[0]["api"] == "codec.Codec.unpack"
    assert "codec.Codec.hidden" not in [result["api"] for result in find("never offered hex")]


def test_a_signature_finds_code_in_both_languages(run, corpus, find):
    assert [result["api"] for result in find("--signature", "bytes -> str")] == ["codec.Codec.pack"]
    found = run("search", "-s", "String -> byte[]", "--functions", "-c", corpus, "-j", 1, schema="search")["results"]
    assert {(result["language"], result["name"]) for result in found} == {("java", "unpack"), ("python", "from_hex")}


def test_python_knows_what_is_built_in_without_a_use(run, corpus):
    found = run("search", "current process id in Python", "-c", corpus, "-j", 1, schema="search")
    assert found["languages"] == ["python"]
    assert (found["results"][0]["api"], found["results"][0]["example"]) == ("os.getpid", None)


def test_an_edit_shows_at_once_and_only_the_files_concerned_are_read_again(find, corpus, read_files):
    (corpus / "app/Other.java").write_text("package app; class Other { int f() { return Math.abs(1); } }")
    find("ledger")
    client, codec = corpus / "app/Client.java", corpus / "codec/Codec.java"
    read_files.clear()
    client.write_text(client.read_text().replace("ledger", "journals"))
    assert (find("journal")[0]["api"], read_files) == (READ_LINE, ["app/Client.java"])
    with pytest.raises(NoUsesError):
        find("ledger")
    read_files.clear()
    codec.write_text(codec.read_text().replace(" pack(", " packAll("))
    found = {result["api"]: result["callers"] for result in find("pack")}
    assert (found["codec.Codec.packAll"], "codec.Codec.pack" in found) == (0, False)
    assert sorted(read_files) == ["app/Client.java", "codec/Codec.java"]


def test_filters_choose_the_callers(find):
    assert find("bytes to hex", "--exclude", "app/")[0]["callers"] == 0
    assert find("bytes to hex")[0]["callers"] == 1


def test_lost_parts_of_the_index_are_made_again(find, private_home):
    expected = find("ledger")
    for path in private_home.rglob("*.sqlite"):
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("UPDATE cache SET checksum = 0 WHERE key LIKE '% terms %' OR shelf LIKE 'search %'")
    assert find("ledger") == expected


def test_only_a_share_of_each_of_many_projects_gives_functions(run, tmp_path, monkeypatch):
    monkeypatch.setattr(functions, "BIG_CORPUS", 1)
    monkeypatch.setattr(functions, "PROJECT_SHARE", 1)
    lines = [{"id": at, "project": at // 3, "language": "java", "code": "int go() { return 1; }"} for at in range(60)]
    (tmp_path / "s.jsonl").write_text("\n".join(map(json.dumps, lines)))
    found = run("search", "go", "--functions", "-n", 99, "-c", tmp_path / "s.jsonl", "-j", 1, schema="search")
    assert sorted(int(result["project"]) for result in found["results"]) == list(range(20))
    assert found["sampled"] == ["s.jsonl"]


def test_after_indexing_no_file_is_resolved_again(run, find, corpus, monkeypatch):
    run("index", "-c", corpus, "--language", "java", "-j", 1)
    monkeypatch.setattr("apimine.languages.java.workspace.JavaWorkspace.analyse", lambda *_, **__: 1 / 0)
    first = find("ledger", "--examples", 0)[0]
    assert (first["api"], first["callers"]) == (READ_LINE, 2)


def test_the_first_search_reports_its_progress(corpus):
    titles = set()
    search(
        Request("ledger"), Scope((corpus,), "java"), lambda: Executor(1, progress=lambda title, *_: titles.add(title))
    )
    assert titles >= {"Indexing corpus", "Reading words for search", "Sorting the words of corpus"}


def test_a_literal_leads_to_the_api_that_takes_it(find, corpus):
    body = 'new java.io.File("a").hashCode();\n\n\n\n\n return java.security.MessageDigest.getInstance("SHA-256");'
    (corpus / "app/Sums.java").write_text(f"package app; class Sums {{ Object f() {{\n {body}\n }} }}")
    assert find("sha-256")[0]["api"] == "java.security.MessageDigest.getInstance"


def test_covering_the_question_beats_popularity(find, corpus):
    (corpus / "sheets.py").write_text('def load_table(path):\n    """Read a CSV file into a table."""\n')
    for at in range(30):
        (corpus / f"user{at}.py").write_text(f"def read_file{at}(file):\n    return open(file).read()\n")
    assert find("read a csv file into a table", language="python")[0]["api"] == "sheets.load_table"


def test_an_example_in_a_docstring_describes_its_api(find, corpus):
    docstring = '"""Do it.\n\n    >>> import shop\n    >>> shop.apply("voucher")\n    """'
    (corpus / "shop.py").write_text(f"def apply(code):\n    {docstring}\n")
    first = find("voucher", language="python")[0]
    assert (first["api"], '"voucher"' in first["example"]["code"]) == ("shop.apply", True)


@pytest.mark.parametrize(
    ("words", "api", "shown"),
    [
        ("mark as audited", "codec.Audited", "@Audited"),
        ("base of all plugins", "codec.Plugin", "extends Plugin"),
        ("greatest weight of a parcel", "codec.Limits.HEAVIEST", "Limits.HEAVIEST"),
    ],
)
def test_what_is_not_called_is_found_with_an_example(find, corpus, words, api, shown):
    for name, code in {
        "Audited": "/** Marks a method as audited. */ public @interface Audited {}",
        "Plugin": "/** The base of all plugins. */ public abstract class Plugin {}",
        "Limits": "public class Limits { /** The greatest weight of a parcel. */ public static int HEAVIEST = 9; }",
    }.items():
        (corpus / f"codec/{name}.java").write_text(f"package codec; {code}")
    method = "@Audited boolean fits(int kilos) {\n return kilos < Limits.HEAVIEST;\n }"
    (corpus / "app/Post.java").write_text(f"package app; import codec.*;\nclass Post extends Plugin {{\n {method}\n}}")
    first = find(words)[0]
    assert (first["api"], shown in first["example"]["code"]) == (api, True)


def test_the_signature_of_an_api_without_types_is_inferred(find):
    assert "tools.from_hex" in [result["api"] for result in find("-s", "str -> bytes", "-n", 999, language="python")]
    assert "tools.to_hex" not in [result["api"] for result in find("-s", "str -> bytes", "-n", 999, language="python")]


def test_a_declared_dependency_comes_first_unless_another_is_named(run, tmp_path, monkeypatch):
    project, libraries = tmp_path / "project", tmp_path / "libraries"
    for name in ("acme", "zenith"):
        (libraries / name).mkdir(parents=True)
        (libraries / name / "__init__.py").write_text('def ship_crate():\n    """Ship a crate."""\n')
    project.mkdir()
    (project / "app.py").write_text("")
    corpora = [Folder(project), Folder(libraries)]
    corpora[0].is_current_project = True
    monkeypatch.setattr("apimine.corpora.defaults.choose", lambda *_, **__: corpora)

    def first(words):
        return run("search", words, "-j", 1, schema="search")["results"][0]["api"]

    for name in ("zenith", "acme"):
        (project / "requirements.txt").write_text(name)
        assert first("ship a crate") == f"{name}.ship_crate"
    assert first("ship a crate with zenith") == "zenith.ship_crate"


@pytest.mark.parametrize(("module", "offered"), [("jdk.shop", ["open"]), ("com.shop", ["inner", "open"])])
def test_what_a_module_of_the_jdk_does_not_export_is_no_api(find, corpus, module, offered):
    for package in ("inner", "open"):
        (corpus / module / package).mkdir(parents=True)
        (corpus / module / package / "A.java").write_text(f"package {package}; public class A {{ public void buy(); }}")
    (corpus / module / "module-info.java").write_text(f"module {module} {{\n exports open;\n exports inner to a.b;\n}}")
    assert sorted(result["api"] for result in find("buy")) == [f"{package}.A.buy" for package in offered]


def test_what_only_says_yes_or_no_is_for_questions(find, corpus):
    methods = "/** Tests whether a crate ships. */ public boolean canShip(); /** Sends it. */ public void shipNow();"
    (corpus / "codec/Crate.java").write_text(f"package codec; public class Crate {{ {methods} }}")
    assert find("ship a crate")[0]["api"] == "codec.Crate.shipNow"
    assert find("check if a crate ships")[0]["api"] == "codec.Crate.canShip"


def test_a_file_that_fails_costs_only_itself_and_every_search_says_so(find, monkeypatch, caplog):
    read = segments.contexts_in
    monkeypatch.setattr(
        segments, "contexts_in", lambda code, uses: 1 / 0 if b"class Codec" in code else read(code, uses)
    )
    for words in ("ledger", "banner"):
        caplog.clear()
        assert find(words)[0]["api"] == READ_LINE
        assert "left out codec/Codec.java" in caplog.text


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html"])
@pytest.mark.parametrize("mode", [(), ("--functions",)])
def test_secrets_stay_masked_and_the_query_stays_text(run, corpus, format, mode):
    words = "banner server <script>x\x1b[2J"
    output = run("search", words, *mode, "-c", corpus, "--language", "java", "-j", 1, "-f", format)
    assert "readLine" in output
    assert "hunter2" not in output
    assert "\x1b" not in output
    assert format == "json" or "<script>x" not in output


@pytest.mark.parametrize("words", ["", "how to", "x" * 1001])
def test_a_search_for_nothing_is_refused(find, words):
    with pytest.raises(ApimineError, match="search"):
        find(words)


def test_an_indexed_search_imports_nothing_heavy(corpus):
    script = (
        "import sys; from apimine.cli import group; group(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )

    def imported(words):
        command = [sys.executable, "-c", script, "search", words, "-c", corpus, "--language", "java"]
        return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1].split())

    imported("ledger")
    assert imported("banner").isdisjoint({"scipy", "sklearn", "torch", "onnxruntime", "huggingface_hub"})
    assert imported("banner").isdisjoint({"numpy", "tree_sitter"})


def test_success_and_reciprocal_rank():
    assert score([1, 4, None, 20]) == ({1: 0.25, 3: 0.25, 5: 0.5, 10: 0.5}, pytest.approx((1 + 1 / 4 + 1 / 20) / 4))


def test_evaluation(run, corpus, tmp_path):
    def evaluate(*queries):
        (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, queries)))
        return run("eval", "search", tmp_path / "q.jsonl", "-c", corpus, "--language", "java", schema="eval-search")

    scored = evaluate(
        {"query": "entries of a ledger", "apis": [f" {READ_LINE}()"]},
        {"query": "bytes to hex", "apis": ["codec.Codec.missing"], "classes": ["codec.Codec"]},
        {"query": "anything", "apis": ["unknown.Class.method"]},
    )
    assert (scored["queries"], scored["left_out"]) == (2, 1)
    assert [scored["levels"][level]["search"]["mrr"] for level in ("method", "class")] == [0.5, 1]
    assert set(scored["levels"]["method"]) == {"search", "doc comments", "popularity"}
    scored = evaluate({"query": "ledger", "functions": ["app/Client.java:tally"]})
    assert scored["levels"]["function"]["search"]["mrr"] == 1
    with pytest.raises(ApimineError, match="line 1"):
        evaluate({"query": "x", "apis": "not a list"})


def test_a_label_may_spell_an_api_through_a_subclass(run, corpus, tmp_path):
    (corpus / "codec/Fast.java").write_text("package codec; public class Fast extends Codec {}")
    (tmp_path / "q.jsonl").write_text(json.dumps({"query": "bytes to hex", "apis": ["codec.Fast.pack"]}))
    scored = run("eval", "search", tmp_path / "q.jsonl", "-c", corpus, "--language", "java", schema="eval-search")
    assert scored["levels"]["method"]["search"]["mrr"] == 1


def test_doc_comments_and_defaults_are_masked_wherever_they_show(run, tmp_path):
    (code := tmp_path / "code").mkdir()
    (code / "vault.py").write_text(
        '"""Vaults; the password is hunter1x."""\n'
        'def unlock(name, password: str = "hunter2x"):\n'
        '    """Unlock a vault, whose password is hunter3x"""\n'
        "    return name.strip()\n"
    )
    (code / "user.py").write_text("import vault\nvault.unlock('a')\n")
    options = "-c", code, "-j", 1, "-f", "json"
    run("site", "vault", "--min-uses", 1, "-o", tmp_path / "site", "-f", "markdown", *options)
    for output in (
        run("search", "unlock a vault", *options),
        run("search", "unlock a vault", "--functions", *options),
        run("compare", f"{code}/vault.py:unlock", code / "user.py", "-f", "json"),
        "".join(path.read_text() for path in (tmp_path / "site").rglob("*.*") if path.is_file()),
    ):
        assert "whose password is ****" in output
        assert "hunter" not in output


def test_the_example_drives_a_loop_if_most_of_the_best_callers_do(run, tmp_path):
    loop = "String s; while ((s = in.readLine()) != null) { System.out.println(s); }"
    bodies = ["System.out.println(in.readLine());", loop, loop]
    methods = [f"void ledger{at}(java.io.BufferedReader in) {{ {body} }}" for at, body in enumerate(bodies)]
    (tmp_path / "A.java").write_text("class A {\n" + "\n".join(methods) + "}")
    results = run("search", "ledger line", "-c", tmp_path, "-j", 1, schema="search")["results"]
    assert "while" in next(result for result in results if result["api"] == READ_LINE)["example"]["code"]


def test_an_accent_may_be_a_character_of_its_own(find, corpus):
    client = corpus / "app/Client.java"
    client.write_text(client.read_text().replace("ledger", "café"), encoding="utf-8")
    assert find("cafe\u0301")[0]["api"] == READ_LINE


def test_a_named_language_that_is_not_there_is_reported(find, caplog):
    assert find("ledger in Python")[0]["api"] == READ_LINE
    assert "no Python code" in caplog.text


def test_the_interpreters_test_modules_are_not_offered(find):
    assert not [result for result in find("xxlimited foo sum", language="python") if result["api"].startswith("xx")]
