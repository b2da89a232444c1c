import subprocess
import zipfile

from apimine.languages.java.make_table import make_table
from apimine.languages.java.resolve import libraries
from apimine.languages.java.syntax import headers
from apimine.languages.java.syntax.headers import Written

OLD = "package api; public class Tool { public void gone() {} public static class Part {} }"
NEW = """package api; public class Tool {
    public <T> T pick(java.util.Map<String, T> choices, int... ranks) { return null; }
    void hidden() {}
    public static class Part {} }"""


def test_the_table_merges_releases_and_is_reproducible(tool, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "ct.sym", "w") as symbols, zipfile.ZipFile(tmp_path / "src.zip", "w") as sources:
        for releases, code in ("GH", OLD), ("IP", NEW):
            (tmp_path / "Tool.java").write_text(code)
            subprocess.run([tool("javac"), "-d", tmp_path, tmp_path / "Tool.java"], check=True)
            for path in (tmp_path / "api").iterdir():
                symbols.write(path, f"{releases}/m/api/{path.stem}.sig")
        sources.writestr("m/module-info.java", "module m {\n exports api;\n}")
        sources.writestr("m/api/Tool.java", NEW)
        sources.writestr("m/other/User.java", "import api.Tool;")
    for name in "first", "second":
        with zipfile.ZipFile(tmp_path / "ct.sym") as symbols, zipfile.ZipFile(tmp_path / "src.zip") as sources:
            make_table(symbols, sources, tmp_path / name)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()

    monkeypatch.setattr(libraries, "TABLE", tmp_path / "first")
    table = libraries.JdkTable()
    assert table.record("api", "Tool")[2] == {
        "new": ["public new()"],
        "gone": ["public void gone()"],
        "pick": ["public <T>T pick(java/util/Map<java/lang/String,T> choices,int... ranks)"],
    }
    assert (table.named("Tool"), table.named("Part")) == ([("api/Tool", 1)], [("api/Tool.Part", 0)])


def test_a_header_with_everything_in_it():
    header = headers.method_header(
        '@a.B(c = "(", d = {@E(1)}) /* ) */ public static <T extends F & G> T[] f(H this, final @I int x[], // ,\n'
        "java.util.Map.@J Entry<? super T, ?>... rest)[] throws K"
    )
    assert header == (
        headers.PUBLIC | headers.STATIC,
        (("T", (Written("F"), Written("G"))),),
        Written("T", (), 2),
        (Written("int", (), 1), Written("java.util.Map.Entry", (Written("super", (Written("T"),)), Written("?")), 1)),
        ("x", "rest"),
        True,
        ("K",),
    )
