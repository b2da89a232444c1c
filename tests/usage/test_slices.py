import pytest

from apimine.groum.builder import build
from apimine.groum.usages import Occurrence, usages
from apimine.index.scope import Scope
from apimine.usage.roles import WORD_ROLES, Role
from apimine.usage.slicer import slice_of
from apimine.usage.slices import MOST_STEPS

PARAMETERS = "BufferedReader in, BufferedReader other, List<String> lines, StringBuilder text, File file, String s"


@pytest.fixture
def slices(tmp_path):
    """For each usage, the paths from the call to its steps, as text."""

    def paths(sliced):
        def text(position):
            subject, role, name, _ = sliced.steps[position]
            return f"{subject.name} {role.name} {name}".lower().strip()

        is_code = [step.role not in {*WORD_ROLES, Role.NAME_WORD} for step in sliced.steps]
        return {" > ".join(map(text, sliced.path(at)[1:])) for at in range(len(is_code)) if is_code[at]}

    def of(statements, name="readLine"):
        code = f"import java.io.*; import java.util.*; class A {{ Object run({PARAMETERS}) {{ {statements} }} }}"
        (tmp_path / "A.java").write_text(code)
        view = Scope((tmp_path / "A.java",)).view("java")
        function = view.workspace.analyse(view.files[0]).functions[-1]
        groum = build(function)
        groups = usages(groum, [call for call in function.calls if call.target.name == name])
        return [paths(slice_of(Occurrence("java", code.encode(), function, groum, group))) for group in groups]

    return of


def test_the_roles_in_a_reading_loop(slices):
    (found,) = slices(
        "in = new BufferedReader(new FileReader(file)); while ((s = in.readLine()) != null) lines.add(s); in.close();"
    )
    assert found >= {
        "receiver made_by new bufferedreader > receiver made_by new filereader",
        "receiver called_after close",
        "result compared != > result source null",
        "result compared != > result decides loop > result does add",
        "result passed_to add",
        "surroundings inside loop header",
    }


def test_which_argument_holds_what(slices):
    (after,), (before,) = (slices(f"int i = 1; s.substring({each});", "substring") for each in ("i + 1", "0, i"))
    assert "argument position 1 > argument computed_by + > argument literal 1" in after - before
    assert "argument position 1 > argument literal 0" in before - after


def test_what_a_lambda_and_a_handler_do(slices):
    (found,) = slices("try { lines.forEach(x -> text.append(x)); } catch (Error e) { return null; }", "forEach")
    assert found >= {
        "argument position 1 > argument source lambda > argument does append",
        "surroundings inside try > surroundings catches error",
        "surroundings inside try > surroundings catches * > surroundings does return",
    }
    assert "argument position 1 > argument source reference" in slices("lines.forEach(text::append);", "forEach")[0]


def test_spelling_and_repetition_change_nothing(slices):
    inline = slices("lines.add(in.readLine());")
    assert slices("String line = in.readLine(); lines.add(line); lines.add(line);") == inline


def test_calls_on_one_object_are_one_usage(slices):
    assert len(slices("in.readLine(); other.readLine(); in.readLine();")) == 2
    assert len(slices("text.append(1).append(2); text.append(3);", "append")) == 1


def test_a_value_carried_into_the_next_round_reaches_the_loop(slices):
    (found,) = slices("while (s != null) { s = in.readLine(); }")
    assert "result compared != > result decides loop" in found


def test_a_slice_stays_small_in_a_huge_function(slices):
    (found,) = slices("s = in.readLine();" + "".join(f"s.method{number}();" for number in range(3000)))
    assert len(found) < MOST_STEPS / 2
