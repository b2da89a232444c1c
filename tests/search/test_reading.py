"""Words, directions, signatures and doc comments."""

import inspect
import sys
import textwrap

import pytest

from apimine.errors import ApimineError
from apimine.index.scope import Scope
from apimine.index.snippet import analysed
from apimine.languages import front_end, kinds_of
from apimine.search import signatures
from apimine.search.direction import direction
from apimine.search.question import Question
from apimine.search.words import terms


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("readAllLines", "read line"),
        ("parseHTTPResponse", "parse http response"),
        ("max_dir_len", "maximum directory length"),
        ("How to write the children?", "written child"),
    ],
)
def test_spellings_of_the_same_words_share_their_terms(written, plain):
    assert [term for term in terms(written) if term != "all"] == terms(plain)


@pytest.mark.parametrize(
    ("phrase", "source", "target"),
    [
        ("bytes to hex", "bytes", "hex"),
        ("bytesToHex", "bytes", "hex"),
        ("bytes -> hex", "bytes", "hex"),
        ("How to get a date from a string", "string", "date"),
        ("convert from a list into an array without copying", "list", "array"),
        ("set to list", "set", "list"),
        ("how to add an item to a list", "", ""),
        ("how to sort", "", ""),
    ],
)
def test_direction(phrase, source, target):
    assert direction(phrase) == (tuple(terms(source)), tuple(terms(target)))


def test_a_named_language_is_no_search_term_but_a_package_is():
    question = Question("sort a list in Python 3")
    assert (question.language, question.terms) == ("python", ["sort", "list"])
    assert Question("java.sql date").language is None
    assert Question("call python from java").language is None


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        ("java", "String f(byte[] a, long b) { return null; }", "bytes, integer -> text"),
        ("java", "void f(int[] a) { a[0] = 1; }", "array -> array"),
        ("java", "void f(List<String> a, String b) { a.add(b); }", "list, text -> list"),
        ("java", "void f(double a) { System.out.println(a > 1); }", "float -> boolean"),
        ("java", "byte[] out = name.trim().getBytes();", "text -> bytes"),
        ("python", "def f(a: bytes) -> 'list[int]': return g(a)", "bytes -> list"),
        ("python", "def f(a): return a.decode()", "bytes -> text"),
        ("python", "def f(a, i): return a[i] > 0", "list, integer -> boolean"),
        ("python", "def f(a): a.sort()", "list -> list"),
        ("python", "def f(a):\n    sorted(a, key=lambda x: x > 1)", "list -> ()"),
        ("python", "out = text.split()", "text -> list"),
    ],
)
def test_inferred_signature(language, code, expected):
    (function,) = analysed(language, code.encode())
    assert str(signatures.infer(function, kinds_of(language))) == expected


def test_a_signature_is_the_same_in_either_language():
    java = signatures.parse("byte[], java.util.Map<String, List<Long>> -> String")
    assert java == signatures.parse("(bytes, dict[str, list[int]]) → str") == signatures.parse(str(java))
    assert signatures.similarity(java, java) == 1
    assert signatures.similarity(signatures.parse("int -> str"), signatures.parse("str -> int")) == 0


@pytest.mark.parametrize("text", ["String", "a -> b -> c", " -> "])
def test_a_wrong_signature_is_refused(text):
    with pytest.raises(ApimineError, match="signature"):
        signatures.parse(text)


@pytest.mark.parametrize(
    ("before", "summary"),
    [
        (
            "/** Reads a {@link java.io.File file}, e.g. {@code a<b>}. More.\n * @param x y */",
            "Reads a file, e.g. a<b>.",
        ),
        ("/* licence */ /**\n * {@return the <b>{@code size}</b>}\n */", "Returns the size."),
        ("/// Markdown on\n/// two lines.", "Markdown on two lines."),
        ("/** Another's. */ int x;", ""),
    ],
)
def test_javadoc(before, summary):
    code = f'{before}\nvoid f() {{ g("// no"); // yes\n}}'.encode()
    assert front_end("java").describe(code, code.index(b"void"), len(code)) == (summary, " yes")


def test_an_override_inherits_its_comment(tmp_path):
    (tmp_path / "A.java").write_text("public class A { /** Runs it. */ public <T> int go(T... xs) { return 0; } }")
    (tmp_path / "B.java").write_text("public class B extends A { @Override public <T> int go(T... ys) { return 1; } }")
    (entry,) = Scope((tmp_path,)).view("java").workspace.documentation("B.go")
    assert (entry.signature, entry.summary) == ("int go(T... ys)", "Runs it.")
    assert Scope((tmp_path,)).view("java").workspace.documentation("B.stop") == []


@pytest.mark.parametrize(("api", "oracle"), [("textwrap.dedent", textwrap.dedent), ("builtins.str.upper", str.upper)])
def test_python_summaries_are_the_interpreter_s(tmp_path, api, oracle):
    (tmp_path / "a.py").write_text("")
    entry = Scope((tmp_path,), python=sys.executable).view("python").workspace.documentation(api)[0]
    assert entry.summary == inspect.getdoc(oracle).splitlines()[0].replace("`", "")
    assert entry.signature.startswith(oracle.__name__ + "(")


def test_public_fields_constants_and_properties_are_documented(tmp_path):
    java = "public enum A { /** One. */ X; /** Two. */ public static int y, z; /** Three. */ int hidden; }"
    (tmp_path / "A.java").write_text(java)
    (tmp_path / "b.py").write_text('class B:\n    @property\n    def size(self) -> int:\n        """Four."""\n')
    found = [
        (entry.api, entry.signature, entry.summary)
        for view in Scope((tmp_path,)).views()
        for entry in view.workspace.documented(view.files[0])
        if entry.kind == "field"
    ]
    assert found == [
        ("A.X", "static A X", "One."),
        ("A.y", "static int y", "Two."),
        ("A.z", "static int z", "Two."),
        ("b.B.size", "size: int", "Four."),
    ]
