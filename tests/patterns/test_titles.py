"""Titles, and the statistics below them."""

import re

from examples.examples_support import mine

import apimine
from apimine.corpora.defaults import sample
from apimine.patterns.titles import Option, _of_name, titles

RUN = "import subprocess\ndef f{number}(command, n):\n    {body}"


def answer(folder, api, language, template, bodies, copies=4):
    texts = [template.format(number=number, body=body) for number, body in enumerate(bodies * copies)]
    return mine(folder, api, language, *texts)


def counts(entries):
    return {entry.name: entry.count for entry in entries}


def test_a_title_names_what_sets_its_pattern_apart(tmp_path):
    bodies = [f"return subprocess.run(command, {keyword}).returncode" for keyword in ("check=True", "timeout=n")]
    check, timeout = sorted(
        pattern.title for pattern in answer(tmp_path, "subprocess.run", "python", RUN, bodies).patterns
    )
    assert ("check=" in check, "timeout=" in check) == (True, False)
    assert ("check=" in timeout, "timeout=" in timeout) == (False, True)


def test_the_code_in_a_title_stands_in_its_example():
    for api in (
        "BufferedReader.readLine",
        "Matcher.find",
        "Files.walk",
        "MessageDigest.digest",
        "ExecutorService.submit",
    ):
        for pattern in apimine.mine(api, sample().location, jobs=1).patterns:
            shown = set(re.findall(r"\w+", pattern.example.code))
            named = {
                word
                for code in re.findall("`(.*?)`", pattern.title.rpartition(": ")[2])
                for word in re.findall(r"\w+", code)
            }
            assert named
            assert named <= shown, pattern.title


def test_a_long_call_is_elided_and_a_secret_is_masked(tmp_path):
    body = (
        "return subprocess.run(['mysql', '--password=Tr0ub4dor3'], input=str(n).strip().lower().encode('ascii') * 200)"
    )
    (pattern,) = answer(tmp_path, "subprocess.run", "python", RUN, [body], 1).patterns
    assert "subprocess.run(" in pattern.title
    assert "…" in pattern.title
    assert "Tr0ub" not in pattern.title


def test_patterns_that_show_no_difference_still_get_different_titles():
    only = [Option("`f(x)`", {"idiom:": 1})]
    assert titles([only, only]) == ["`f(x)`", "`f(x)` (2)"]


def test_a_keyword_counts_once_whatever_its_value_and_quotes_do_not_matter(tmp_path):
    bodies = [f"subprocess.run(command, cwd={value}, check=True)" for value in ("''", '""', "n")]
    found = answer(tmp_path, "subprocess.run", "python", RUN, bodies, 2)
    assert counts(found.summary.arguments) == {"cwd=…": 6, 'cwd=""': 4, "check=True": 6}


def test_the_arguments_that_made_an_object_count_for_all_its_uses(tmp_path):
    bodies = [f"p = subprocess.Popen(command{rest}); p.wait(); p.kill()" for rest in ("", ", cwd=n")]
    found = answer(tmp_path, "subprocess.Popen", "python", RUN, bodies, 2)
    assert counts(found.summary.arguments) == {"cwd=…": found.uses / 2}


def test_an_idiom_keeps_the_comma_of_a_tuple(tmp_path):
    [pattern] = answer(tmp_path, "subprocess.run", "python", RUN, ["subprocess.run((n, ))"], 1).patterns
    assert "run((n,))" in pattern.title


def test_a_chain_over_several_lines_is_one_idiom(tmp_path):
    template = "class C{number} {{ int f(String s) {{ return s.\n    trim().\n    length(); }} }}"
    [pattern] = answer(tmp_path, "String.length", "java", template, [""], 1).patterns
    assert "s.trim().length()" in pattern.title


def test_only_handlers_that_are_for_the_call_count(tmp_path):
    template = "import java.io.*; class A{number} {{ void f(String s, Reader in) {{ {body} }} }}"
    body = (
        "try { in.read(); in.read(); Integer.parseInt(s); } catch (IOException e) {} catch (NumberFormatException e) {}"
    )
    found = answer(tmp_path, "Integer.parseInt", "java", template, [body], 1)
    assert counts(found.summary.exceptions) == {"NumberFormatException": 1}


def test_each_call_of_a_usage_counts_for_itself(tmp_path):
    template = "class A{number} {{ void f(java.io.Reader in) throws Exception {{ {body} }} }}"
    found = answer(tmp_path, "Reader.read", "java", template, ["in.read(); if (in.read() < 0) return;"], 1)
    assert {entry.name: entry.share for entry in found.summary.results}["compared with a number"] == 0.5


def test_python_makes_an_object_without_new(tmp_path):
    template = "import io, json\ndef f{number}(data):\n    {body}"
    (pattern,) = answer(tmp_path, "json.load", "python", template, ["return json.load(io.BytesIO(data))"]).patterns
    assert [entry.name for entry in pattern.before] == ["BytesIO"]


def test_a_title_keeps_an_apostrophe_in_a_literal(tmp_path):
    (pattern,) = mine(tmp_path, "json.dumps", "python", "import json\njson.dumps('''it's''')").patterns
    assert "it's" in pattern.title


def test_only_a_whole_word_test_is_taken_off_a_name():
    names = ("test_read_file", "testReadFile", "testament_file")
    words = [purpose.words for name in names for purpose in _of_name(name)]
    assert words == [["read", "file"], ["read", "file"], ["testament", "file"]]
