"""Whatever the input, masking ends soon and leaves the code's structure as it was."""

import ast
import random
import time

import pytest
from redaction.test_forms import FORMS, masked

from apimine.index.executor import lazy_collection
from apimine.redaction import is_safe_to_quote, mask_prose, masked_declaration, spliced


def skeleton(code):
    return [(type(node), getattr(node, "lineno", 0)) for node in ast.walk(ast.parse(code))]


def test_masked_python_has_the_same_tree_and_lines():
    assert [code for code in FORMS["python"] if skeleton(masked("python", code)) != skeleton(code)] == []


@pytest.mark.parametrize("language", sorted(FORMS))
def test_damaged_code_keeps_its_lines(language):
    draw = random.Random(0)
    for code in FORMS[language] * 2:
        at = draw.randrange(len(code))
        damaged = code[:at] + draw.choice(["", "é", "\n", '"', "(", "{", ","]) + code[at + draw.randrange(6) :]
        assert masked(language, damaged).count("\n") == damaged.count("\n")


def test_splicing_keeps_line_numbers_and_skips_inner_edits():
    assert spliced(b"a(b\nc)d", {3: (4, "inner"), 1: (6, "é")}) == "aé\nd".encode()


@pytest.mark.parametrize(
    ("language", "declaration"),
    [("python", "connect(host, password: str = 'tulip') -> None"), ("java", 'static final String PASSWORD = "tulip"')],
)
def test_a_default_in_a_declaration_is_masked(language, declaration):
    assert masked_declaration(language, declaration) == declaration.replace("tulip", "****")


def test_a_literal_is_quoted_only_if_it_looks_like_no_secret():
    assert all(map(is_safe_to_quote, ['"UTF-8"', "'rb'", "1024", "8080", "86400", '"yyyy-MM-dd"', "True", '"SHA-256"']))
    assert not any(map(is_safe_to_quote, ['"Tulip2020"', "b'ftp://me:abc@h'", "987654", '"/home/ann/a.txt"']))


def growth(mask, make, size):
    """How many times as long it takes to mask eight times as much: 8 if linear, 64 if quadratic."""

    def seconds(text):
        with lazy_collection():  # one collection of a test run's heap takes longer than the work
            start = time.process_time()
            mask(text)
            return time.process_time() - start

    mask(make(2))
    return seconds(make(8 * size)) / max(seconds(make(size)), 0.005)


@pytest.mark.parametrize(
    "piece",
    [
        *("a", "://a:", "eyJ-", "jdbc:a:b:c/", "password", "Basic ", "sk-", "A1", "=('", "/home/", "a:", "a/b@", "a1 "),
        *("pw={", "pw=***", "pw={{}}", "'pw: ", " -u a -p", " -p '", " -u a:", "key=a", "(a) values ", "cookie: a="),
    ],
)
def test_long_repetitive_text_takes_linear_time(piece):
    assert growth(mask_prose, lambda size: " " + piece * (size // len(piece)), 5000) < 30


@pytest.mark.parametrize(
    "make",
    [
        lambda size: "".join(f"x{n + 1} = f(x{n} + 'word')\n" for n in range(size)),
        lambda size: "x = 'word'\n" * size + "f(x)\n" * size + "login(user, x)",
        lambda size: "x = " + " + ".join(["'word'"] * size),
        lambda size: "connect(host, " + "'word', " * size + ")",
    ],
)
def test_long_flows_take_linear_time(make):
    assert growth(lambda code: masked_declaration("python", code + "\nx = 1"), make, 200) < 30
