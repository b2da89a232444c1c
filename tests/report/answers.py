"""Answers to render. Their code, projects and figures are made up."""

from dataclasses import replace

from apimine.examples.model import Listing
from apimine.patterns.answer import (
    Alternative,
    Answer,
    ChosenPattern,
    Difference,
    Example,
    Frequency,
    Inherited,
    LeftOut,
    Location,
    Narrowing,
    Pattern,
    Place,
    Summary,
)

IMPORTS = ("import java.io.File;", "import java.io.FileReader;")
LOOP = """\
try (FileReader reader = new FileReader(file)) {
    int c;
    while ((c = reader.read()) != -1) {
        // ...
    }
}"""
LOOP_FUNCTION = """\
/* Counts line breaks,
   not lines. */
static int breaks(File file) throws IOException {
    int total = 0;
    try (FileReader reader = new FileReader(file)) {
        int c;
        while ((c = reader.read()) != -1) {
            if (c == '\\n') total++;
        }
    }
    return total;
}"""
BUFFER = """\
FileReader in = new FileReader("notes.txt");
char[] buffer = new char[4096];
for (int n = in.read(buffer); n > 0;
        n = in.read(buffer)) {
    text.append(buffer, 0, n); // only the first n characters of the buffer are new, and the rest is left from before
}"""


def locations(folder, number):
    return tuple(Location("shop", f"src/{folder}/Copy{i}.java", 41 + i, 24, f"acme-{i % 3}") for i in range(number))


def frequencies(total, counts):
    return tuple(Frequency(name, count, count / total) for name, count in counts.items())


def typical():
    loops, buffers = locations("io", 4), locations("text", 2)
    loop = Example(
        code="\n".join([*IMPORTS, "", LOOP]),
        marked=(6,),
        imports=IMPORTS,
        function=Listing(LOOP_FUNCTION, (7,)),
        location=loops[0],
        licence="Apache-2.0",
        revision="0a1b2c3",
        url="https://example.org/acme/blob/0a1b2c3/src/io/Copy0.java#L41",
        centrality=0.412345678,
        specificity=0.3,
    )
    whole = Listing(f"void load() throws IOException {{\n{BUFFER}\n}}", (4, 5))
    buffer = Example(BUFFER, (3, 4), (), whole, buffers[1], None, None, None, 0.2, 0.1)
    before, after = frequencies(4, {"FileReader.new": 4, "File.exists": 2}), frequencies(4, {"FileReader.close": 3})
    return Answer(
        api="java.io.FileReader.read",
        language="java",
        method="default",
        uses=7,
        projects=3,
        corpora=("shop", "JDK 17"),
        sample=False,
        patterns=(
            Pattern("Read characters until end of file", 4, 4 / 7, 3, loop, loops, before, after),
            Pattern("Fill a `char[]` buffer in a loop", 2, 2 / 7, 2, buffer, buffers, (), ()),
        ),
        uncommon=locations("odd", 1),
        summary=Summary(
            overloads=frequencies(7, {"read()": 5, "read(char[])": 2}),
            arguments=(),
            exceptions=frequencies(7, {"IOException": 4, "FileNotFoundException": 1}),
            results=frequencies(7, {"compared with -1": 4, "passed to append": 2, "ignored": 1}),
        ),
        left_out=LeftOut(copies=1, unresolved=14),
        hints=("Add `--include-unresolved` to take the calls on a receiver of unknown type too.",),
    )


def single():
    """One use, from the sample, with nothing optional."""
    location = Location("sample", "notes/save.py", 3, 12, "notes")
    code = 'import json\n\ntext = json.dumps({"size": 1}, indent=None)'
    function = Listing('def save():\n    return json.dumps({"size": 1}, indent=None)', (2,))
    example = Example(code, (3,), ("import json",), function, location, None, None, None, 0.0, 0.0)
    pattern = Pattern("Pass `indent`", 1, 1.0, 1, example, (location,), (), ())
    summary = Summary((), (), (), ())
    return Answer("json.dumps", "python", "default", 1, 1, ("sample",), True, (pattern,), (), summary, LeftOut(), ())


def large(members):
    answer = typical()
    pattern = replace(answer.patterns[0], size=members, members=locations("io", members))
    return replace(answer, uses=members + 1, patterns=(pattern,))


def filled(text):
    """An answer with `text` in every string."""
    location = Location(text, text, 1, 1, text)
    entries = (Frequency(text, 1, 0.5),)
    url = f"https://example.org/{text}"
    example = Example(text, (1,), (), Listing(f"{text}\n{text}", (1,)), location, text, text, url, 0.0, 0.0)
    patterns = tuple(
        Pattern(text, 1, 1 / 3, 1, each, (location,), entries, entries)
        for each in (example, replace(example, url=text, imports=(text,)))
    )
    summary = Summary(entries, entries, entries, entries)
    return replace(
        Answer(text, text, text, 3, 1, (text,), False, patterns, (location,), summary, LeftOut(1, 1, 1), (text,)),
        alternatives=(Alternative(text, 1),),
        narrowing=Narrowing((text,), 9),
        variants_of=ChosenPattern(1, text, 5),
        inherited=Inherited(text, 1, False, patterns[1:]),
        place=Place(text, 1, 1, 1, text, (Difference(text, 9, 10, text, text),)),
    )


HOSTILE = (
    "\x1b[2J\x1b]0;title\x07\x9b31m\x00\x08\x7f\r\x0c\x85",
    "a\u202eb\u2066c\u200f\u061c\u2028d\udcff",
    "</code></pre></title></style></script><script>window.injected = 1</script><!--",
    '"\'><img src=x onerror="window.injected = 1"> &lt; {{ 7 * 7 }}',
    "javascript:window.injected = 1",
    "```\n# heading\n````\n<b>bold</b>\n~~~\n\n    indented",
    "`a`www.example.org `` ![image](https://example.org/a.png) [link](b) <https://example.org> me@example.org `",
    "*a* __b__ ~~c~~ | d | $e$ \\",
    ") [x]: y #",
    "",
)
