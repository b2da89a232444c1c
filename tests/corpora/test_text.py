import random

import pytest

from apimine.corpora.text import contains, decode, to_utf8

SOURCE = '// Größe des Cafés, für später\nclass A {\n    String s = "déjà vu";\n    int n = in.readLine();\n}\n'
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1", "cp1252"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_spelling_gives_the_same_text(encoding, newline):
    raw = SOURCE.replace("\n", newline).encode(encoding)
    assert to_utf8(raw) == SOURCE.encode()
    assert contains(raw, ["absent", "readLine"])
    assert contains(raw, ["Größe"])
    assert not contains(raw, ["readline", "Grüße"])


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_an_accent_far_into_the_file(encoding):
    text = "int x = 1;\n" * 40_000 + SOURCE
    assert decode(text.encode(encoding)) == text


def test_valid_utf8_is_never_garbled():
    pieces = ["~{<:Ky~}", " +AGEAYgBj- ", "\x1b$B$3\x1b(B", "\x1b$)C\x0e!!\x0f", "# coding: latin-1\n", "\x00", "\x01"]
    pieces += [
        '<meta charset="gbk">',
        "<?xml version='1.0' encoding='Shift_JIS'?>",
        "# coding: utf-7\n",
        "é",
        "日本",
        "😀",
    ]
    body = "value = compute(first, second)\n" * 20  # a file that is dense with zero bytes passes for UTF-16
    generator = random.Random(1)
    for _ in range(500):
        text = "".join(generator.choices(pieces, k=generator.randint(0, 4))) + body
        assert decode(text.encode()) == text
    assert decode(b"") == ""


@pytest.mark.parametrize(
    ("words", "encoding"),
    [*((words, "cp1252") for words in ("tamaño del año", "contraseña", "não", "blåbær")), ("końcowy wynik", "cp1250")],
)
def test_a_few_accents_tell_western_from_central_european(words, encoding):
    for template in (
        'class A {\n    String s = "%s";\n}\n',
        "import json\n\n# %s\ndef f(x):\n    return json.dumps(x)\n",
    ):
        assert decode((template % words).encode(encoding)) == template % words
