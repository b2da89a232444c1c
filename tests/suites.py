"""Splits the tests into the light suite, which `./check` runs, and the heavy one, which CI adds.

A test is heavy if it drives the browser, has the mark `heavy`, or stands in a file that is slow or imports a package
of the extra `dev-heavy` at its top.
"""

import re
from functools import cache
from pathlib import Path

TESTS = Path(__file__).parent
HEAVY_PACKAGES = (
    *("distributed", "grakel", "huggingface_hub", "jedi", "material", "mkdocstrings"),
    *("onnx", "onnxruntime", "playwright", "tokenizers", "torch", "transformers"),
)
# These start many processes, or work through a large input.
SLOW = (
    "asking/test_mcp.py",
    "examples/test_invariants.py",
    "index/test_changes.py",
    "index/test_failures.py",
    "index/test_invalidation.py",
    "index/test_providers.py",
    "index/test_same_answers.py",
    "java/test_oracles.py",
    "ordinary/test_with_and_without_index.py",
    "robustness/*",
    "site/test_integrations.py",
    "site/test_sphinx_entries.py",
    "study/test_export.py",
    "uses/test_index.py",
    "test_install.py",
)
_HEAVY_IMPORT = re.compile(rf"(?m)^(?:from|import) (?:{'|'.join(HEAVY_PACKAGES)})\b")


@cache
def is_heavy_file(path):
    if not path.match("test_*.py"):
        return False
    is_slow = any(path.relative_to(TESTS).match(pattern) for pattern in SLOW)
    return is_slow or bool(_HEAVY_IMPORT.search(path.read_text(encoding="utf-8")))


def suite_of(test):
    is_heavy = is_heavy_file(test.path) or "chromium" in test.fixturenames or test.get_closest_marker("heavy")
    return "heavy" if is_heavy else "light"
