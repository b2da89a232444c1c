"""In a function that is too long to show whole, the steps that the call depends on stay, and the rest goes."""

import pytest
from examples.examples_support import example, mine

IMPORTS = (
    "java.io java.nio.file java.nio.file.attribute java.security java.sql java.util java.util.concurrent javax.crypto"
)
JAVA = "".join(f"import {package}.*; " for package in (*IMPORTS.split(), "java.util.concurrent.locks"))
PYTHON = "import asyncio, dataclasses, os, threading\ndef noise(x): ...\n"


def in_java(member):
    noise = "".join(f"noise({number});\n" for number in range(12))
    return f"{JAVA}\nclass Own implements Serializable {{ void noise(int x) {{}}\n{member.replace('#', noise)} }}"


def in_python(code):
    def expanded(line):
        return [line.replace("#", f"noise({number})") for number in range(12)] if line.strip() == "#" else [line]

    return PYTHON + "\n".join(each for line in code.split("\n") for each in expanded(line))


@pytest.mark.parametrize(
    ("api", "member", "needed"),
    [
        (
            "Object.wait",
            "boolean ready; synchronized void await() throws Exception { # while (!ready) { wait(); } # }",
            ["synchronized void await()", "while (!ready)"],
        ),
        (
            "Cipher.init",
            "void f(Cipher c, Key k, boolean on) throws Exception { # if (on) c.init(1, k); else c.init(2, k); # }",
            ["c.init(1, k)", "c.init(2, k)"],
        ),
        (
            "PreparedStatement.executeQuery",
            """void f(Connection db, String a, String b) throws Exception { #
            PreparedStatement query = db.prepareStatement("select ?, ?");
            query.setString(1, a); # query.setString(2, b); query.executeQuery(); # }""",
            ["db.prepareStatement(", "query.setString(1, a)", "query.setString(2, b)"],
        ),
        (
            "MessageDigest.digest",
            """byte[] f(InputStream in, MessageDigest md) throws Exception { #
            try (InputStream fed = new BufferedInputStream(new DigestInputStream(in, md))) {
                while (fed.read() != -1) { } } # return md.digest(); }""",
            ["new DigestInputStream(in, md)", "while (fed.read() != -1)"],
        ),
        (
            "Lock.lock",
            "final Lock lock = new ReentrantLock(); void f() { # lock.lock(); try { # } finally { lock.unlock(); } }",
            ["Lock lock = new ReentrantLock();", "} finally {", "lock.unlock();"],
        ),
        (
            "Iterator.remove",
            """void f(List<String> all) { #
            for (Iterator<String> it = all.iterator(); it.hasNext();) { String s = it.next(); # it.remove(); } }""",
            ["it.hasNext()", "it.next()"],
        ),
        (
            "ObjectOutputStream.defaultWriteObject",
            "private void writeObject(ObjectOutputStream out) throws IOException { # out.defaultWriteObject(); # }",
            ["private void writeObject(ObjectOutputStream out) throws IOException"],
        ),
        (
            "Files.walkFileTree",
            """void f(Path root) throws IOException { # Files.walkFileTree(root, new SimpleFileVisitor<Path>() {
            public FileVisitResult visitFile(Path file, BasicFileAttributes a) throws IOException {
                Files.delete(file); # return FileVisitResult.CONTINUE; } }); }""",
            ["Files.delete(file);\n            // ...\n            return FileVisitResult.CONTINUE;"],
        ),
        (
            "ExecutorService.submit",
            "void f(ExecutorService pool) { # pool.submit(() -> { # }); }",
            ["pool.submit(() -> {\n        // ...\n    });"],
        ),
        (
            "java.nio.ByteBuffer.flip",
            """void f(java.nio.channels.FileChannel in) throws IOException { #
            java.nio.ByteBuffer buffer = java.nio.ByteBuffer.allocate(8); in.read(buffer); # buffer.flip(); }""",
            ["in.read(buffer);"],
        ),
        (
            "List.get",
            "String f(List<Own> all) { # return all.get(0).toString(); }",
            ["List<Own> all"],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_java(tmp_path, api, member, needed):
    code = example(tmp_path, api, "java", in_java(member)).code
    assert [text for text in needed if text not in code] == [], code
    assert "noise" not in code
    assert "// ..." in code


@pytest.mark.parametrize(
    ("api", "source", "needed"),
    [
        (
            "asyncio.gather",
            "def f(loop, jobs):\n #\n done = loop.run_until_complete(asyncio.gather(*jobs)).count(None)\n #",
            ["done = loop.run_until_complete(asyncio.gather(*jobs)).count(None)"],
        ),
        (
            "dataclasses.field",
            "@dataclasses.dataclass\nclass Basket:\n #\n items: list = dataclasses.field(default_factory=list)",
            ["@dataclasses.dataclass\nclass Basket:\n", "items: list = dataclasses.field("],
        ),
        (
            "os.chdir",
            "def inside(path):\n #\n old = os.getcwd()\n os.chdir(path)\n try:\n  yield\n finally:\n  os.chdir(old)",
            ["yield\n    finally:\n        os.chdir(old)"],
        ),
        (
            "threading.Event.wait",
            "class Clock:\n def __init__(self):\n  self.done = threading.Event()\n"
            " def run(self):\n  #\n  self.done.wait(1)",
            ["self.done = threading.Event()"],
        ),
        (
            "os.getcwd",
            "class Here:\n def __enter__(self):\n  #\n  where = noise(1)\n  return os.getcwd() + where",
            ["def __enter__(self):"],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_python(tmp_path, api, source, needed):
    code = example(tmp_path, api, "python", in_python(source)).code
    assert [text for text in needed if text not in code] == [], code
    assert "noise" not in code


def test_the_handler_that_most_uses_stand_in_is_shown(tmp_path):
    body = "def f{}():\n #\n try:\n  #\n except OSError:\n  #\n  print(traceback.format_exc())\n  #"
    texts = ["import traceback\n" + in_python(body.format(number)) + "\n  noise(f0)" * number for number in range(3)]
    (pattern,) = mine(tmp_path, "traceback.format_exc", "python", *texts, patterns=1).patterns
    assert "except OSError:" in pattern.example.code
    assert "noise" not in pattern.example.code


def test_a_constant_that_loses_its_value_and_a_subclass_that_loses_its_members_say_so(tmp_path):
    member = (
        "static final String NAME = own(); class Job extends Thread { Job() { super(NAME); } public void run() {} }"
    )
    code = example(tmp_path, "Thread.new", "java", in_java(member + " static String own() { return null; }")).code
    assert "String NAME = /* ... */ null;" in code
    assert code.endswith("// ...\n}")


def test_a_method_does_not_hide_the_function_that_it_calls(tmp_path):
    source = "from copy import copy\nclass Box:\n def copy(self):\n  return copy(self)"
    scope = {}
    exec(example(tmp_path, "copy.copy", "python", source).code, scope)  # our own test input
    assert isinstance(scope["Box"]().copy(), scope["Box"])


def test_a_constant_stands_above_those_that_are_made_from_it(tmp_path):
    source = "import os\nTOP = 'a'\nSUB = TOP + 'b'\ndef f():\n return os.path.relpath(SUB, TOP)"
    assert 'TOP = "a"\nSUB = TOP + "b"' in example(tmp_path, "os.path.relpath", "python", source).code


def test_a_guarded_import_stays_where_it_is(tmp_path):
    source = "import os\ndef f():\n if os.name == 'nt':\n  import winreg\n  return os.getenv(winreg.REG_SZ)"
    code = example(tmp_path, "os.getenv", "python", source).code
    assert code.count("import winreg") == 1


def test_the_calls_that_a_script_makes_earlier_are_marked_as_cut(tmp_path):
    code = example(tmp_path, "os.listdir", "python", in_python("#\nprint(os.listdir())")).code
    assert code.endswith("...\nprint(os.listdir())")


def test_a_receiver_from_nowhere_gets_the_way_that_other_code_makes_one(tmp_path):
    given = "byte[] sum(MessageDigest md, byte[] data) { md.update(data); return md.digest(); }"
    made = """void f() throws Exception {
        # noise(MessageDigest.getInstance("SHA-256").digest(new byte[hashCode()]).length); }"""
    texts = [in_java(member.replace(" f(", f" f{number}(")) for number, member in enumerate([given, made, made])]
    (pattern,) = mine(tmp_path, "MessageDigest.digest", "java", *texts, patterns=1).patterns
    assert '// Added: one way to get md is MessageDigest.getInstance("SHA-256")\n' in pattern.example.code


def test_a_comment_that_explains_a_shown_statement_stays(tmp_path):
    source = "import os\ndef f(path):\n    # Only the owner may read it\n    os.chmod(path, 0o600)  # noqa\n"
    source += "    # TODO: more\n    return path"
    code = example(tmp_path, "os.chmod", "python", source).code
    assert code.endswith("    # Only the owner may read it\n    os.chmod(path, 0o600)\n    return path")
