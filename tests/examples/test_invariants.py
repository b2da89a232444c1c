"""What holds of every example, checked on generated functions with `ast`, pyflakes, javalang and javac."""

import ast
import random
import re
import subprocess
import textwrap

import javalang
import pytest
from examples.examples_support import example
from pyflakes import checker, messages

SEEDS = range(60)
VARIABLES = "abc"


class Programs:
    """Functions that mix calls of an API with the project's own code. Every statement has a number of its own."""

    def __init__(self, seed, language):
        self.random, self.is_java, self.count = random.Random(seed), language == "java", 100

    def program(self):
        blocks = [self.block(0, in_loop=False) for _ in range(3)]
        call = [self.simple(f"c = out.{'indexOf' if self.is_java else 'seek'}({self.argument()})")]
        places = [at for at, line in enumerate(blocks[1]) if line.strip().startswith("own(")]
        if places:
            at = self.random.choice(places)
            blocks[1][at] = blocks[1][at].partition("own(")[0] + call.pop()
        lines = [*blocks[0], *blocks[1], *call, *blocks[2], self.simple(f"return own({self.value()})")]
        if self.is_java:
            head = "class A { int own(int x) { return x; }\nint f(StringBuilder out, int a) {\n"
            head += "int b = 1;\nint c = own(2);\n"
            return head + "\n".join(lines) + "\n} }"
        head = "import io\ndef own(x): return x\ndef f(out: io.StringIO, a):\n    b = 1\n    c = own(2)\n"
        return head + textwrap.indent("\n".join(lines), "    ")

    def number(self):
        self.count += 1
        return self.count

    def argument(self):
        return f'"x", {self.value()}' if self.is_java else self.value()

    def value(self):
        first, second = self.random.choices(VARIABLES, k=2)
        return f"{self.random.choice([first, f'{first} + {second}', f'{first} * 2'])} + {self.number()}"

    def simple(self, text):
        return text + ";" * self.is_java

    def block(self, depth, in_loop):
        return [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, in_loop)]

    def compound(self, heads, bodies):
        lines = []
        for head, body in zip(heads, bodies, strict=True):
            lines += [
                f"{head} {{" if self.is_java else f"{head}:",
                *(f"  {line}" for line in body),
                *"}" * self.is_java,
            ]
        return lines

    def statement(self, depth, in_loop):
        name, draw = self.random.choice(VARIABLES), self.random.random()
        test = f"({self.value()} > 0)" if self.is_java else f"{self.value()} > 0"
        if draw < 0.12:
            jumps = [f"return {self.value()}", f"return own({self.value()})", *["break", "continue"] * in_loop]
            return self.compound([f"if {test}"], [[self.simple(self.random.choice(jumps))]])
        if depth > 1 or draw < 0.7:
            sets_up = f"out.{'setLength' if self.is_java else 'truncate'}({self.value()})"
            options = [
                f"{name} = {self.value()}",
                f"{name} = own({self.value()})",
                *[f"own({self.value()})"] * 4,
                sets_up,
            ]
            return [self.simple(self.random.choice(options))]
        later = f"else if ({name} > {self.number()})" if self.is_java else f"elif {name} > {self.number()}"
        handler = f"catch (RuntimeException e{self.number()})" if self.is_java else "except ValueError"
        heads = self.random.choice(
            [
                [f"if {test}"],
                [f"if {test}", "else"],
                [f"if {test}", later],
                [f"while {test}"],
                ["try", handler],
                ["try", "finally"],
            ]
        )
        return self.compound(heads, [self.block(depth + 1, in_loop or head.startswith("while")) for head in heads])


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """By language, each generated source with its example."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("APIMINE_HOME", str(tmp_path_factory.mktemp("home")))
        return {
            language: [
                (source, example(tmp_path_factory.mktemp("code"), api, language, source))
                for source in (Programs(seed, language).program() for seed in SEEDS)
            ]
            for language, api in (("java", "StringBuilder.indexOf"), ("python", "io.StringIO.seek"))
        }


def bodies(statement):
    handlers = [handler.body for handler in getattr(statement, "handlers", ())]
    return [*(getattr(statement, name, []) for name in ("body", "orelse", "finalbody")), *handlers]


def is_mark(statement):
    return ast.unparse(statement) in ("...", "return ...", "raise ...")


def is_excerpt(shown, source):
    """Whether the shown statements are the source's, in order, with a mark wherever some are left out."""
    if not shown:
        return not source
    first, *rest = shown
    if is_mark(first):
        return any(is_excerpt(rest, source[cut:]) for cut in range(1, len(source) + 1))
    return bool(source) and is_same(first, source[0]) and is_excerpt(rest, source[1:])


def is_same(shown, source):
    heads = [ast.unparse(each).partition("\n")[0] for each in (shown, source)]
    inner = bodies(shown), bodies(source)
    return heads[0] == heads[1] and len(inner[0]) == len(inner[1]) and all(map(is_excerpt, *inner))


def test_python_statements_are_the_authors_and_every_cut_is_marked(pairs):
    kinds = set()
    for source, made in pairs["python"]:
        shown, function = ast.parse(made.code).body[-1].body, ast.parse(source).body[-1]
        inner = [body for node in ast.walk(function) if node is not function for body in bodies(node) if body]
        # An inner block is shown without the statement around it, and so after a mark.
        is_inner = is_mark(shown[0]) and any(
            is_excerpt(shown, [*[function] * before, *body, *[function] * after])
            for body in inner
            for before, after in ((1, 0), (1, 1))
        )
        assert is_excerpt(shown, function.body) or is_inner, f"{source}\n\n{made.code}"
        kinds.add(is_inner)
    assert kinds == {True, False}


def test_python_examples_define_their_variables_and_are_formatted(pairs):
    for source, made in pairs["python"]:
        found = checker.Checker(ast.parse(made.code)).messages
        undefined = {each.message_args[0] for each in found if isinstance(each, messages.UndefinedName)}
        assert undefined <= {"own"}, f"{source}\n\n{made.code}"
        assert not re.search(r"(?m)^(?:    )* {1,3}\S", made.code)


@pytest.mark.parametrize("language", ["java", "python"])
def test_no_name_is_invented_and_the_call_is_marked(pairs, language):
    allowed = {"void", "null", "else", "from", "StringIO", "IllegalStateException"}
    for source, made in pairs[language]:
        assert set(re.findall(r"\w+", made.code)) - {"0"} <= set(re.findall(r"\w+", source)) | allowed
        (marked,) = made.marked
        assert re.search(r"out\.(?:seek|indexOf)\(", made.code.split("\n")[marked - 1])


@pytest.mark.parametrize("language", ["java", "python"])
def test_no_assignment_is_cut_between_a_shown_one_and_the_call(pairs, language):
    checked = 0
    for source, made in pairs[language]:
        lines = source.split("\n")[3:]
        call = next(at for at, line in enumerate(lines) if re.search(r"seek|indexOf", line))
        for name in re.findall(r"\b[abc]\b", lines[call].partition("out.")[2]):
            # Outside any block, so that no other branch holds it.
            assignments = [line.strip() for line in lines[:call] if re.match(rf"(?:    )?(?:int )?{name} = ", line)]
            assignments = [line for line in assignments if language == "python" or line in lines]
            are_shown = [line in made.code for line in assignments if not line.startswith("int")]
            assert are_shown == sorted(are_shown), f"{source}\n\n{made.code}"
            checked += any(are_shown)
    assert checked >= 3


def test_java_statements_are_the_authors(pairs):
    def tokens(code):
        return " ".join(token.value for token in javalang.tokenizer.tokenize(code))

    for source, made in pairs["java"]:
        lines = [line for line in made.code.split("\n")[1:] if line.endswith(";") and "/* ... */" not in line]
        assert re.search(".*".join(re.escape(tokens(line)) for line in lines), tokens(source)), made.code


def test_java_examples_compile_beside_the_projects_own_method(pairs, tool, tmp_path):
    for number, (_, made) in enumerate(pairs["java"]):
        (tmp_path / f"E{number}.java").write_text(f"class E{number} {{ int own(int x) {{ return x; }}\n{made.code}\n}}")
    result = subprocess.run([tool("javac"), *tmp_path.glob("*.java")], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
