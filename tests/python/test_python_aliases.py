"""A function counts under its own name, whatever a project calls it."""

import pytest

import apimine

FILES = {
    "util.py": "import json\nfrom json import dumps as to_json\nencode = json.dumps\nprint(encode(1, indent=1))\n",
    "client.py": "import util\nfrom util import to_json\ndef f(x):\n    print(to_json(x))\n    return util.encode(x)\n",
    "local.py": "import json\ndef g(x):\n    write = json.dumps\n    return len(write(x))\n",
    "plain.py": "import json\ndef h(x):\n    if x :\n        return {1 : json.dumps(x)}\n",
    "other.py": "import pickle\nencode = pickle.dumps\ndef my_dumps(x):\n    return encode(x), my_dumps(x)\n",
}


@pytest.fixture
def answer(tmp_path):
    for name, code in FILES.items():
        (tmp_path / name).write_text(code)
    return apimine.mine("json.dumps", tmp_path, patterns=1, jobs=1)


def test_renamed_functions_are_found(answer):
    places = [*answer.uncommon, *(member for pattern in answer.patterns for member in pattern.members)]
    assert sorted((place.source, place.line) for place in places) == [
        ("client.py", 4),
        ("client.py", 5),
        ("local.py", 4),
        ("plain.py", 4),
        ("util.py", 4),
    ]


def test_an_example_keeps_the_assignment_that_renames_the_function(tmp_path):
    (tmp_path / "local.py").write_text(FILES["local.py"])
    code = apimine.mine("json.dumps", tmp_path).patterns[0].example.code
    assert "write = json.dumps\n    return len(write(x))" in code


def test_the_summary_tells_attributes_from_calls(tmp_path):
    (tmp_path / "a.py").write_text("import subprocess\nr = subprocess.run([])\nr.check_returncode()\nx = r.stdout\n")
    answer = apimine.mine("subprocess.run", tmp_path)
    assert {entry.name for entry in answer.summary.results} == {"followed by check_returncode", "reading .stdout"}
    assert [entry.name for entry in answer.patterns[0].after] == ["check_returncode"]
