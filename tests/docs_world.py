"""A reader's computer in miniature: every file, tool and server that the docs' commands name."""

import hashlib
import json
import os
import shlex
import shutil
import string
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from corpora.trees import commit, git, write, zipped
from study import studies

ROOT = Path(__file__).parents[1]

_CALLS = {
    "java.io.BufferedReader": "readLine()",
    "java.io.FileReader": "read(new char[8])",
    "java.io.InputStream": "read()",
    "java.io.Writer": "flush()",
    "java.io.File": "delete()",
    "java.nio.file.Path": "toFile()",
    "java.util.regex.Matcher": "find()",
    "java.security.MessageDigest": "digest()",
    "java.lang.Thread": "join()",
    "java.lang.StringBuilder": "reverse()",
    "org.acme.Box": 'put("a")',
}
_JAVA_USES = ("it.@;", "if (ready) { it.@; it.toString(); }", "while (ready) { it.hashCode(); it.@; }")
_BOX = "package org.acme;\n/** Holds things. */\npublic class Box {\n/** Adds one. */\npublic void put(String a) {}\n}"
_PYTHON_CLIENT = '''import json, pathlib, subprocess, time, requests
from datetime import datetime

def retry(url):
    """Retry a request with backoff, and pause for a second."""
    for attempt in range(#):
        if (reply := requests.get(url)).ok:
            return json.dumps(reply.json(), indent=#)
        time.sleep(2**attempt)

def changed(path: pathlib.Path):
    """Parse a date from a file."""
    subprocess.run(["touch", path, "#"], check=True)
    return datetime.strptime(path.read_text(), "%Y"), json.dumps(#)
'''
_SUM = "def triangle(n):\n    total = 0\n    for i in range(n + 1):\n        total += i\n    return total\n"
_SUMS = "class Sums { /** Sums up to n. */ int triangle(int n) { return n * (n + 1) / 2; } }"
_HEX = "class Hex { /** Bytes to hex. */ static String encode(byte[] data) { return new String(data); } }"
_COPY = "import java.io.*;\nclass Copy { void copy(Reader in, Writer out) throws Exception { out.write(in.read()); } }"
_LOAD = """import java.io.*;
class Load {
    static String load(File file) throws IOException {
        char[] buffer = new char[4096];
        try (FileReader in = new FileReader(file)) {
            in.read(buffer);
        }
        return new String(buffer);
    }
}
"""


def _java_client(number):
    lines = ["import java.io.*;", "import java.nio.file.*;", f"class Client{number} {{"]
    for owner, call in _CALLS.items():
        body = _JAVA_USES[number % 3].replace("@", call)
        lines.append(f"void use({owner} it, boolean ready) throws Exception {{ {body} }}")
    lines += [
        "/** Reads a file line by line. */",
        "void lines(Path path) throws Exception { new FileReader(path.toFile()); Files.readAllLines(path); }",
        "String text(byte[] data) { return new String(data); }",
    ]
    return "\n".join([*lines, "}"])


def _json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


JAVA = {f"Client{number}.java": _java_client(number) for number in range(12)}
PYTHON = {f"client{number}.py": _PYTHON_CLIENT.replace("#", str(number)) for number in range(6)}


def _inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def _files():
    sorts = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "benchmarks/sorts").glob("*.*")}
    code = JAVA | PYTHON | sorts | {"copied.py": sorts["sorts.py"] + "\n# edited\n", "org/acme/Box.java": _BOX}
    functions = sorts["sorts.py"].split("\n\n\n")
    solutions = _json_lines(
        {"id": f"{group}-{copy}", "language": "python", "code": text.replace("):", f", v{copy}):", 1), "group": group}
        for group, text in enumerate([_SUM, *(text for text in functions if text.startswith("def"))])
        for copy in range(3)
    )
    uses = _json_lines({"id": name, "language": "java", "code": text} for name, text in JAVA.items())
    labels = {f"usage {usage}": list(JAVA)[usage::3] for usage in range(3)}
    rows = [f"Matcher.find,{name},{label}" for label, names in labels.items() for name in names]
    query = {"query": "read a file line by line", "apis": ["java.nio.file.Files.readAllLines"], "classes": []}
    return {
        **{name: text for folder in ("src", "home/src") for name, text in _inside(folder, code).items()},
        **{f"{folder}/Copy.java": _COPY for folder in ("clients", "home/clients", "home/work/shop", "JMETER", "JEDIT")},
        **_inside("TOMCAT", JAVA),
        **dict.fromkeys(
            ("src.zip", "JDK", "jdk/lib/src.zip"),
            zipped(_inside("java.base", JAVA) | {"Sorts.java": sorts["Sorts.java"]}),
        ),
        "venv/pyvenv.cfg": "home = none\nversion = 3.11",
        **_inside("venv/lib/python3.11/site-packages", PYTHON | {"requests/__init__.py": "def get(url): ..."}),
        **sorts,
        **_inside("benchmarks/sorts", sorts),
        **dict.fromkeys(("sort.py", "search.py", "tool.py", "solutions/b.py"), sorts["sorts.py"]),
        **dict.fromkeys(("a.py", "solutions/a.py", "solutions/c.py"), _SUM),
        **dict.fromkeys(("b.py", "util.py"), PYTHON["client1.py"]),
        "Sort.java": sorts["Sorts.java"],
        "Copy.java": _COPY,
        "Load.java": _LOAD,
        "app.py": PYTHON["client2.py"],
        "Sums.java": _SUMS,
        "Hex.java": _HEX,
        "hex.py": 'def decode(text):\n    """Hex to bytes."""\n    return bytes.fromhex(text)\n',
        **dict.fromkeys(("solutions.jsonl", "java-pairs/snippets.jsonl", "python-solutions/snippets.jsonl"), solutions),
        "labels.csv": "\n".join(["api,id,label", *rows]),
        **dict.fromkeys(("labels/Matcher.find.json", "DATA/usage-labels/Matcher.find.json"), json.dumps(labels)),
        **dict.fromkeys(("snippets/Matcher.find.jsonl", "DATA/api-usages/Matcher.find.jsonl"), uses),
        **dict.fromkeys(("queries.jsonl", "DATA/queries/java.jsonl"), _json_lines([query])),
        **{f"other-tool/{owner}.{call.partition('(')[0]}/1.java": f"it.{call};" for owner, call in _CALLS.items()},
    }


def build(folder, maven_url):
    """Writes the files, and returns the environment in which no command can leave this machine."""
    write(folder, _files())
    shutil.copytree(ROOT / "corpora/sample", folder / "corpora/sample")
    write(folder, {"bin/apimine": f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m apimine "$@"\n'})
    (folder / "bin/apimine").chmod(0o755)
    write(folder, {"home/.gitconfig": f'[url "{folder.as_uri()}/git/"]\ninsteadOf = https://\n'})
    return {name: os.environ[name] for name in ("PYTHONPATH", "LD_LIBRARY_PATH", "TMPDIR") if name in os.environ} | {
        "PATH": f"{folder}/bin{os.pathsep}{os.environ['PATH']}",
        "HOME": f"{folder}/home",
        "APIMINE_HOME": f"{folder}/state",
        "JAVA_HOME": f"{folder}/jdk",
        "VIRTUAL_ENV": f"{folder}/venv",
        "APIMINE_MAVEN_URL": maven_url,
        "APIMINE_GITHUB_API_URL": maven_url,
        "GIT_CONFIG_NOSYSTEM": "1",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": f"{folder}/wheels",
        "HF_HUB_OFFLINE": "1",
        "PYTHONUNBUFFERED": "1",  # keeps notes and results in order
    }


class Maven(BaseHTTPRequestHandler):
    """Has the same sources for every artifact."""

    jar = zipped(JAVA)

    def do_GET(self):
        bodies = {".jar": self.jar, ".sha1": hashlib.sha1(self.jar).hexdigest().encode(), ".pom": b"<project/>"}
        body = bodies.get(Path(self.path).suffix, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def publish_repository(folder, name, tag):
    root = folder / "git/github.com" / (name.removesuffix(".git") + ".git")
    commit(root, JAVA)
    if tag:
        git(root, "tag", tag)


def publish_wheel(folder, name):
    facts = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
    }
    write(folder, {f"wheels/{name}-1.0-py3-none-any.whl": zipped(PYTHON | _inside(f"{name}-1.0.dist-info", facts))})


def write_encoder(folder):
    """A tiny random transformer. A folder named like a model of the Hub stands for it."""
    import numpy as np
    from safetensors.numpy import save

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation]
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = json.dumps({"model_type": "bert", "vocab_size": len(words), **sizes})
    weights = save({"pooler.dense.bias": np.zeros(8, np.float32)})  # the loader draws the others
    write(folder, {"config.json": config, "vocab.txt": "\n".join(words), "model.safetensors": weights})


def write_embedder(folder):
    import numpy as np
    import onnx
    from tokenizers import Tokenizer, models

    network = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]> g (int64[B, T] input_ids) => (float[B, T, 4] out)'
        "{ out = Gather(vectors, input_ids) }"
    )
    network.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((2, 4), np.float32), "vectors"))
    tokenizer = Tokenizer(models.WordLevel({"[PAD]": 0, "[UNK]": 1}, "[UNK]"))
    write(folder, {"onnx/model.onnx": network.SerializeToString(), "tokenizer.json": tokenizer.to_str()})


def answer_study(study, inbox):
    """Simulated responses, of which the last is missing and the third lacks an answer."""
    key = studies.key_of(study)
    for code in list(key["participants"])[:-1]:
        answers = studies.simulated(key, code)
        if code == "P03":
            answers.pop("q7", None)
        studies.write_response(inbox / f"{code}.json", key, code, answers)
