"""Faults that made an example or a title harder to read than the code it came from."""

from examples.examples_support import example, mine

from apimine.report import wording

TOKENS = """import java.util.*;
class A{number} {{
    void f(String text, List<String> all) {{ StringTokenizer tokens = new StringTokenizer(text); {body} }}
}}"""


def test_a_class_is_grouped_by_its_own_calls_and_titles_name_them(tmp_path):
    fates = ["all.add(%s);", "%s.trim();", "text.equals(%s);"]
    loops = [f"while (tokens.hasMoreTokens()) {fate % 'tokens.nextToken()'}" for fate in fates]
    bodies = [*loops * 10, *["int size = tokens.countTokens();"] * 10]
    texts = [TOKENS.format(number=number, body=body) for number, body in enumerate(bodies)]
    loop, count = mine(tmp_path, "java.util.StringTokenizer", "java", *texts).patterns
    assert (loop.size, count.size) == (30 * 3, 10 * 2)
    assert loop.title.count("`hasMoreTokens`") == 1
    assert "`countTokens`" in count.title


def test_a_test_of_an_argument_that_stands_beside_the_call_is_left_out(tmp_path):
    text = """import java.util.*;
    class A { int f(String s) {
        if (s.indexOf(":") < 0) { return 1; }
        return new StringTokenizer(s, ":").countTokens();
    } }"""
    assert "indexOf" not in example(tmp_path, "StringTokenizer.new", "java", text).code


def test_repeats_in_one_file_do_not_crowd_out_a_cleaner_example(tmp_path):
    wrapped = "".join(f"void f{n}(java.io.File file) {{ last = new A(file.length()); }}" for n in range(8))
    clean = "class B { void f(java.io.File file) {\n\n\n long size = file.length(); } }"
    found = mine(tmp_path, "File.length", "java", f"class A {{ A last; A(long size) {{}} {wrapped} }}", clean)
    assert "long size = file.length();" in found.patterns[0].example.code


def test_a_field_is_told_from_a_local_of_the_same_name(tmp_path):
    text = "import os\nclass A:\n    def f(self, fd):\n        self.fd = os.dup(fd)\n"
    assert "self_fd = os.dup(fd)" in example(tmp_path, "os.dup", "python", text).code


def test_a_taken_name_gives_way_to_the_name_of_the_class(tmp_path):
    text = """import java.util.jar.JarFile;
    class A { JarFile f(java.io.File file) throws Exception { return new JarFile(file); } }"""
    assert "JarFile jarFile = new JarFile(file);" in example(tmp_path, "JarFile.new", "java", text).code


def test_a_placeholder_is_not_unpacked(tmp_path):
    text = """import struct
def split(data): return data[:1], data[1:]
def f(data):
    head, rest = split(data)
    print(struct.unpack("!L", rest[:4]))
"""
    found = mine(tmp_path, "struct.unpack", "python", text).patterns[0]
    assert "head" not in found.example.code
    assert "item of a collection" not in found.title


def test_an_annotation_does_not_hide_a_module(tmp_path):
    text = "import datetime\ndef f(when: datetime.datetime):\n    print(when.astimezone(datetime.timezone.utc))\n"
    assert example(tmp_path, "datetime.datetime.astimezone", "python", text).imports == ("import datetime",)


def test_a_call_before_a_loop_is_not_said_to_be_in_it(tmp_path):
    text = "import os\ndef f():\n    n = os.getpid()\n    for i in range(n):\n        print(1)\n"
    assert "in a loop" not in mine(tmp_path, "os.getpid", "python", text).patterns[0].title.lower()


def test_the_typical_calls_do_not_repeat_the_marked_line(tmp_path):
    text = "import os, json\ndef f(a):\n    text = os.getenv(a)\n    print(json.loads(str(text)))\n"
    (pattern,) = mine(tmp_path, "json.loads", "python", text).patterns
    assert {call.name for call in pattern.before} == {"str", "os.getenv"}
    assert [call.name for call in wording.typical_calls(pattern)["before"]] == ["os.getenv"]


def test_a_call_that_gives_none_is_not_bound(tmp_path):
    text = "import threading\ndef f(thread: threading.Thread):\n    return thread.start()\n"
    assert example(tmp_path, "threading.Thread.start", "python", text).code.endswith("\nthread.start()")
