"""Masking is skipped for text without a cue word, so no secret may be possible without one."""

from re import _parser

import pytest

from apimine.redaction import masked_snippet
from apimine.redaction import text as masking

ANY = "\0"


def skeletons(parsed):
    """The fixed text of every way through a pattern, in lower case."""
    found = {""}
    for operator, value in parsed:
        match str(operator):
            case "LITERAL":
                options = {chr(value).lower()}
            case "IN" if all(str(kind) in ("LITERAL", "RANGE") for kind, _ in value):
                options = {chr(item).lower() if str(kind) == "LITERAL" else ANY for kind, item in value}
            case "BRANCH":
                options = set().union(*map(skeletons, value[1]))
            case "SUBPATTERN":
                options = skeletons(value[-1])
            case _:
                options = {ANY}
        found = {start + option for start in found for option in options}
    return found


@pytest.mark.parametrize("pattern", [*masking._IN_TEXT, masking._IN_COMMENT], ids=lambda pattern: pattern[:30])
def test_no_pattern_matches_without_a_cue(pattern):
    assert [text for text in skeletons(_parser.parse(pattern)) if not masking._TEXT_CUE.search(text)] == []


@pytest.mark.parametrize(
    "name", [masking._SURE_NAME, masking._SECRET_INSIDE, masking._LIKELY_NAME, masking._DOUBTFUL_NAME]
)
def test_every_name_for_a_secret_is_suspicious(name):
    assert [text for text in skeletons(_parser.parse(name.pattern)) if not masking.is_suspicious(text)] == []


@pytest.mark.parametrize("call", ["DES.new", "DES3.new", "Blowfish.new", "ARC4.new", "AES.new", "Fernet", "b64encode"])
def test_a_call_that_takes_a_key_is_suspicious(call):
    assert b"hunter" not in masked_snippet("python", f"x = {call}(b'me:hunter')".encode())


@pytest.mark.parametrize(
    "code",
    [
        'enc.encodeToString("me:hunter".getBytes());',
        """c = '"'; url = "ftp://me:hunter@host";""",
        'url = "/*"; // ftp://me:hunter@host',
        'url = """\n  "a" ftp://me:hunter@host\n  """;',
        'url = "ftp://me:hunter@host',
        "/* ftp://me:hunter@host",
        """it's url = "ftp://me:hunter@host";""",
    ],
)
def test_java_text_is_found_even_in_broken_code(code):
    assert b"hunter" not in masked_snippet("java", code.encode())


@pytest.mark.parametrize("code", ["p['api_key'] = 'hunter'", "import ftplib\nftplib.FTP(h, u, 'hunter')"])
def test_a_snippet_is_masked_without_a_call_or_a_cue(code):
    assert b"hunter" not in masked_snippet("python", code.encode())
