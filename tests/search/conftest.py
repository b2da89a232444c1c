import json
from importlib.resources import files

import jsonschema
import pytest
from click.testing import CliRunner

from apimine.cli import group

CODEC = """package codec;

/** Encodings of binary data. */
public class Codec {
    /** Converts between bytes and hex. */
    public static String pack(byte[] data) { return new String(data); }

    /** Converts between bytes and hex. */
    public static byte[] unpack(String data) { return data.getBytes(); }

    /** Never offered: converts hex. */
    private static String hidden(byte[] data) { return ""; }
}
"""
CLIENT = """package app;

import codec.Codec;
import java.io.*;

class Client {
    /** Tallies the entries of a ledger. */
    int tally(BufferedReader reader) throws IOException {
        int count = 0;
        while (reader.readLine() != null) count++;
        return count;
    }

    String greeting(BufferedReader reader) throws IOException {
        // the banner that a server sends first
        String password = "hunter2-Zx81";
        return reader.readLine() + password;
    }

    String show(byte[] digest) { return Codec.pack(digest); }
}
"""
TOOLS = '''import os


def home():
    """Locate the settings of a user."""
    return os.path.expanduser("~")


def to_hex(data):
    """Convert bytes to hex."""
    return data.hex()


def from_hex(text):
    """Convert hex to bytes."""
    return bytes.fromhex(text)
'''


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "corpus"
    for path, text in {"codec/Codec.java": CODEC, "app/Client.java": CLIENT, "tools.py": TOOLS}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


@pytest.fixture
def run():
    """The output of a command; as data, checked against its schema, if one is named."""

    def invoke(*arguments, schema=None):
        listed = [*map(str, arguments), *["--format", "json"] * bool(schema)]
        output = CliRunner().invoke(group, listed, standalone_mode=False, catch_exceptions=False).stdout
        if schema:
            text = files("apimine.report_templates").joinpath(f"schemas/{schema}.json").read_text()
            jsonschema.validate(json.loads(output), json.loads(text))
        return json.loads(output) if schema else output

    return invoke


@pytest.fixture
def find(run, corpus):
    def search(*arguments, language="java"):
        return run("search", *arguments, "-c", corpus, "--language", language, "-j", 1, schema="search")["results"]

    return search
