"""What a detailed analysis adds, so that examples compile."""

import pytest
from java.java_support import analyse, calls, declare, walk, with_code

from apimine.groum import form

CODE = """
package app;
import static java.lang.Math.max;
import java.io.*;
import java.util.*;
import org.acme.Client;

class A extends javax.swing.JLabel {
    static final int BASE = 2;
    static final int SIZE = BASE * Byte.SIZE;
    private Locale once = Locale.forLanguageTag("nl");
    private int changing = 1;

    @SuppressWarnings("unused")
    <T> void f(Map.Entry<String, T> entry, Client client, A other) throws IOException {
        java.net.URL url = null;
        changing++;
        setHorizontalAlignment(max(CENTER, SIZE));
        Objects.hash(once, Thread.State.NEW, new ArrayList<File>().add(null));
    }
}
"""


@pytest.fixture(scope="module")
def function():
    return next(f for f in analyse({"app/A.java": CODE}, detailed=True).functions if f.name == "f")


def test_mentions(function):
    assert {CODE[m.start : m.end]: (m.origin, m.import_line) for m in function.mentions} == {
        "Byte": ("platform", ""),
        "Locale": ("platform", "import java.util.Locale;"),
        "SuppressWarnings": ("platform", ""),
        "T": ("project", ""),
        "Map.Entry": ("platform", "import java.util.Map;"),
        "String": ("platform", ""),
        "Client": ("library", "import org.acme.Client;"),
        "A": ("project", ""),
        "IOException": ("platform", "import java.io.IOException;"),
        "java.net.URL": ("platform", ""),
        "max": ("platform", "import static java.lang.Math.max;"),
        "CENTER": ("platform", "import static javax.swing.SwingConstants.CENTER;"),
        "Objects": ("platform", "import java.util.Objects;"),
        "Thread.State": ("platform", ""),
        "ArrayList": ("platform", "import java.util.ArrayList;"),
        "File": ("platform", "import java.io.File;"),
    }


def test_initial_values(function):
    fields = {n.variable.name: n.variable for n in walk(function.body) if isinstance(n, form.Read)}
    size = fields["SIZE"].initial
    assert CODE[size.start : size.end] == "BASE * Byte.SIZE"
    assert size.operands[0].variable.initial.text == "2"
    assert fields["once"].initial.target.api == "java.util.Locale.forLanguageTag"
    assert fields["once"].initial not in function.calls
    assert fields["changing"].initial is None


def test_expected_types(function):
    expected = {call.target.name: [type.name for type in call.expected] for call in function.calls}
    assert expected["add"] == ["java.io.File"]
    assert expected["hash"] == ["java.lang.Object"] * 3
    assert expected["max"] == ["int", "int"]


def test_a_plain_analysis_does_none_of_this():
    unit = analyse({"app/A.java": CODE})
    assert not any(function.mentions for function in unit.functions)
    assert not any(call.expected for call in calls(unit))


@pytest.mark.parametrize(
    ("written", "value", "line", "imports"),
    [
        ("int", None, "int x = /* ... */ 0;", []),
        ("int", "4096", "int x = 4096;", []),
        ("boolean", None, "boolean x = /* ... */ false;", []),
        ("List<String>", None, "List<String> x = /* ... */ null;", ["java.util.List"]),
        ("Map.Entry<?, ? extends T>[]", "y", "Map.Entry<?, ? extends T>[] x = y;", ["java.util.Map"]),
        ("Map<Date, java.sql.Date>", "y", "Map<Date, java.sql.Date> x = y;", ["java.util.Date", "java.util.Map"]),
        ("T", "y", "T x = y;", []),
        ("A", "y", "ArrayList<String> x = y;", ["java.util.ArrayList"]),
        ("E", "y", "Enum<E> x = y;", []),
        ("Set<E>", "y", "Set<E> x = y;", ["java.util.Set"]),
        ("org.acme.Client", "y", "Client x = y;", ["org.acme.Client"]),
    ],
)
def test_declare(written, value, line, imports):
    code = f"""import java.util.*;
        class A extends ArrayList<String> {{ enum E {{}} <T extends Number> void f({written} p) {{}} }}"""
    (function,) = with_code(analyse({"A.java": code}))
    assert declare("x", function.parameters[0].type, value)[:2] == (line, tuple(f"import {i};" for i in imports))


def test_declare_without_a_type():
    assert declare("x", None, None)[:2] == ("Object x = /* ... */ null;", ())
