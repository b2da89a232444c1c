"""Whole answers for APIs that are used in several ways."""

import pytest
from examples.examples_support import mine

LOCKS = """import threading
LOCK = threading.Lock()
def add(items, item):
    with LOCK:
        items.append(item)
def clear(items):
    with LOCK:
        items.clear()
"""


def test_a_lock_is_shown_as_a_context_manager(tmp_path):
    answer = mine(tmp_path, "threading.Lock", "python", LOCKS)
    first = answer.patterns[0]
    assert (first.size, first.title) == (2, "As a context manager: `with LOCK`")
    assert "LOCK = threading.Lock()" in first.example.code
    assert "    with LOCK:\n        items." in first.example.code
    assert [(way.name, way.count) for way in answer.summary.ways] == [("as a context manager", 2), ("constructed", 1)]


def test_each_way_has_patterns_of_its_own_and_the_commonest_leads(tmp_path):
    lambdas = [f"class L{n} {{ void f{n}(java.util.List<String> a) {{ a.sort((x, y) -> {n}); }} }}" for n in range(3)]
    subtype = "class S implements java.util.Comparator<S> { public int compare(S a, S b) { return 0; } }"
    answer = mine(tmp_path, "java.util.Comparator", "java", *lambdas, subtype)
    assert answer.uses == 4  # the override is part of the subtype
    assert answer.patterns[0].title.startswith("A lambda passed to `sort`")
    assert [pattern.title for pattern in answer.patterns if "implements" in pattern.example.code] == [
        "`S`, an implementation overriding `compare`"
    ]


def test_calls_on_a_projects_own_implementations_let_the_implementation_lead(tmp_path):
    job = "class Job implements Runnable { public void run() { System.gc(); } }"
    callers = [f"class C{n} {{ void f{n}(Job job) {{ job.run(); }} }}" for n in range(3)]
    answer = mine(tmp_path, "java.lang.Runnable", "java", job, *callers)
    assert answer.patterns[0].title == "`Job`, an implementation overriding `run`"


def test_a_set_number_of_patterns_leaves_no_way_out(tmp_path):
    answer = mine(tmp_path, "threading.Lock", "python", LOCKS, patterns=1)
    assert ([pattern.size for pattern in answer.patterns], answer.uncommon) == ([3], ())


def test_what_a_subclass_calls_on_itself_is_part_of_it(tmp_path):
    code = (
        "import threading\nclass Job(threading.Thread):\n def __init__(self): super().__init__()\n def run(self): pass"
    )
    (pattern,) = mine(tmp_path, "threading.Thread", "python", code).patterns
    assert (pattern.size, pattern.title) == (2, "`Job`, a subclass overriding `run`")


@pytest.mark.parametrize("query", ["org.acme.Bean", "Bean", "@Bean"])
def test_the_example_of_an_annotation_has_the_form_of_its_pattern(tmp_path, query):
    forms = ["@Bean"] * 4 + ['@Bean(name = "x")'] * 2
    texts = [
        f"import org.acme.Bean; class A{n} {{ {form} String make{n}() {{ return String.valueOf({n}); }} }}"
        for n, form in enumerate(forms)
    ]
    answer = mine(tmp_path, query, "java", *texts)
    assert [(pattern.size, pattern.title) for pattern in answer.patterns] == [
        (4, "On a method: `@Bean`"),
        (2, 'On a method: `@Bean(name = "x")`'),
    ]


def test_a_secret_in_an_annotation_is_masked(tmp_path):
    code = (
        'import org.acme.Source; @Source(user = "admin", password = "hunter2x") class A { String token = "hunter2x"; }'
    )
    assert "hunter2x" not in repr(mine(tmp_path, "org.acme.Source", "java", code))
