"""What each kind of installation must be able to do. `.ci/installs` runs one job in each fresh environment."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import apimine

SAMPLE = Path(apimine.__file__).parent / "corpora" / "sample"
PYTHON = """import json

def save(data, file):
    # Größe des Cafés, für später
    file.write(json.dumps(data, indent=2))
"""


def expect(text, *arguments):
    done = subprocess.run([Path(sys.executable).with_name("apimine"), *map(str, arguments)], capture_output=True)
    output = (done.stdout + done.stderr).decode()
    if done.returncode or text not in output or "apimine failed" in output or "Warning: " in output:
        sys.exit(f"apimine {' '.join(map(str, arguments))} gave status {done.returncode}, and not {text!r}:\n{output}")


def base():
    """Between them, these commands use every requirement."""
    Path("code").mkdir()
    Path("code/save.py").write_text(PYTHON, encoding="cp1252")
    Path("code/ignored.py").write_text(PYTHON.replace("2", "4"), encoding="utf-8")
    Path("code/.gitignore").write_text("ign*.py")
    with zipfile.ZipFile("code.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("code/save.py")
    expect('"uses": 1,', "json.dumps", "-c", "code", "-f", "json")
    expect("Größe des Cafés", "json.dumps", "-c", "code.zip", "--full")
    expect("added", "corpus", "add", SAMPLE)
    stored = "-c", "stored:all"  # the default corpora would add this machine's JDK and packages
    expect("java.io.FileReader.read", "FileReader.read", "-f", "html", *stored)
    expect("FileReader.read", "FileReader.read", "-f", "markdown", *stored)
    expect("readLine", "search", "read a line of text", *stored)
    expect("Similarity", "compare", "code/save.py", SAMPLE / "backup/Checksums.java")
    expect("graphml", "graph", "code/save.py:save", "-f", "graphml")
    expect("site", "site", "java.io.BufferedReader", "-o", "site", *stored)
    expect("study", "study", "export", "BufferedReader.readLine", "-o", "study", *stored)
    Path("json.dumps.json").write_text(json.dumps({"a": ["save.py"], "b": ["ignored.py"]}))
    Path("code/.gitignore").unlink()
    expect("json.dumps", "eval", "clusters", "json.dumps.json", "-c", "code")
    # Only a download and a spreadsheet need these.
    import apimine.corpora.sources.pypi
    import apimine.evaluation.sheets  # noqa: F401


def cluster():
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        expect("java.io.FileReader.read", "FileReader.read", "-c", SAMPLE, "--scheduler", local.scheduler_address)


def embeddings():
    expect("readLine", "search", "read a line of text", "-c", SAMPLE, "--model")


def assistant():
    import asyncio

    from mcp import Client, StdioServerParameters

    async def ask():
        command = str(Path(sys.executable).with_name("apimine"))
        server = StdioServerParameters(command=command, args=["mcp", "-c", str(SAMPLE)], env=dict(os.environ))
        async with Client(server) as client:
            return (await client.call_tool("examples", {"api": "FileReader.read"})).content[0].text

    if "java.io.FileReader.read" not in (text := asyncio.run(ask())):
        sys.exit(f"apimine mcp gave:\n{text}")


if __name__ == "__main__":
    {"base": base, "cluster": cluster, "embeddings": embeddings, "assistant": assistant}[sys.argv[1]]()
