import pytest
from corpora.trees import write

from apimine.corpora.dependencies import Dependency, declared

PYPROJECT = """
[project]
dependencies = ["A_a[x]>=1", "b @ https://example.org/b.zip"]
optional-dependencies = {docs = ["c; python_version < '4'"]}
[dependency-groups]
dev = ["d", {include-group = "docs"}]
"""
POETRY = (
    '[tool.poetry.dependencies]\npython = "^3.11"\na = "1"\n[tool.poetry.group.dev.dependencies]\nb = {version = "1"}'
)
REQUIREMENTS = """# a comment
a==1 \\
    --hash=sha256:00
-r more/base.txt
--index-url https://example.org
-e git+https://example.org/b.git#egg=b
./local
wheel-1.0-py3-none-any.whl
c  # why
"""
SETUP_PY = 'BASE = ["a>1"]\nsetup(name="shop", install_requires=BASE + ["b"], extras_require={"docs": ["c"]}, x=run())'


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": PYPROJECT}, "a-a b c d"),
        ({"pyproject.toml": POETRY}, "a b"),
        ({"requirements.txt": REQUIREMENTS, "more/base.txt": "d\n-r ../requirements.txt"}, "a b c d"),
        ({"requirements-dev.txt": "a==1\r\nb\r\n".encode("utf-16")}, "a b"),  # as `pip freeze >` writes in PowerShell
        ({"setup.cfg": "[options]\ninstall_requires =\n  a>=1\n  b\n[options.extras_require]\ndocs = c"}, "a b c"),
        ({"setup.py": SETUP_PY}, "a b c"),
        ({"Pipfile": '[packages]\na = "*"\n[dev-packages]\nb = "*"'}, "a b"),
        (
            {
                "pyproject.toml": "[",
                "setup.cfg": "a",
                "setup.py": "(",
                "Pipfile": "packages = 1",
                "requirements.txt": "a",
            },
            "a",
        ),
    ],
)
def test_where_requirements_are_written(tmp_path, files, expected):
    assert [dependency.name for dependency in declared("python", write(tmp_path, files))] == expected.split()


def test_modules_come_from_the_installed_distribution(tmp_path):
    records = {
        "scikit_learn-1.5": "sklearn/__init__.py sklearn/svm/base.py ../../bin/tool.py",
        "google_auth-2.0": "google/auth/__init__.py google/auth/jwt.py",
    }
    files = {f"site/{name}.dist-info/RECORD": ",,\n".join([*paths.split(), ""]) for name, paths in records.items()}
    write(tmp_path, files | {"requirements.txt": "scikit-learn\ngoogle.auth\nnot-installed"})
    assert declared("python", tmp_path, [tmp_path / "site"]) == [
        Dependency("google-auth", ("google.auth",)),
        Dependency("not-installed", ("not_installed",)),
        Dependency("scikit-learn", ("sklearn",)),
    ]
