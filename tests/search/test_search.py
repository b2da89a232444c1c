"""The commands, on small corpora."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from apimine.errors import ApimineError, NoUsesError
from apimine.evaluation.search import score
from apimine.search import index, sampling

READ_LINE = "java.io.BufferedReader.readLine"


@pytest.fixture
def read_files(monkeypatch):
    paths, read = [], index.read_apis
    monkeypatch.setattr(index, "read_apis", lambda *given, **how: paths.append(given[1].path) or read(*given, **how))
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
    monkeypatch.setattr(sampling, "BIG_CORPUS", 1)
    monkeypatch.setattr(sampling, "PROJECT_SHARE", 1)
    lines = [{"id": at, "project": at // 3, "language": "java", "code": "int go() { return 1; }"} for at in range(60)]
    (tmp_path / "s.jsonl").write_text("\n".join(map(json.dumps, lines)))
    found = run("search", "go", "--functions", "-n", 99, "-c", tmp_path / "s.jsonl", "-j", 1, schema="search")
    assert sorted(int(result["project"]) for result in found["results"]) == list(range(20))


def test_callers_are_sampled_from_every_folder_but_all_functions_can_be_found(run, tmp_path, monkeypatch):
    code = "class A{:02} {{ int size(int n) {{ return Math.{}(n); }} }}"
    monkeypatch.setattr(sampling, "CALLER_BYTES", 5 * len(code.format(0, "abs")))
    for at, (folder, name) in enumerate([("small", "exp")] + [("large", "abs")] * 30):
        (tmp_path / "code" / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / "code" / folder / f"A{at:02}.java").write_text(code.format(at, name))
    options = "size", "-n", 99, "-c", tmp_path / "code", "-j", 1
    found = run("search", *options, schema="search")
    callers = {result["api"]: result["callers"] for result in found["results"]}
    assert (callers, found["sampled"]) == ({"java.lang.Math.abs": 4, "java.lang.Math.exp": 1}, ["code"])
    assert "code (a sample of its uses)" in run("search", *options)
    found = run("search", *options, "--functions", schema="search")
    assert (len(found["results"]), found["sampled"]) == (31, [])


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
    read = index.read_apis
    monkeypatch.setattr(
        index, "read_apis", lambda *given, **how: read(*given, **how) if "app" in given[1].path else 1 / 0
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
