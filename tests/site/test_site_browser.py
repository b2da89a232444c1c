import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urldefrag

import pytest
from browser import chromium  # noqa: F401
from playwright.sync_api import expect
from sites import ATTACK, ATTACK_PATH, PUT, apimine, data, java_corpus, write

from apimine.site.addresses import api_path

SAVE = """import json
def save#(records, out):
    for record in records:
        out.write(json.dumps(record) + "\\n")
def show#(settings):
    print(json.dumps(settings, indent=2, sort_keys=True), #)
"""
WORDS_SPLIT_OVER_LINES = """(element) => {
  const split = [], texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) split.push(word[0]);
    }
  }
  return split;
}"""
LOWEST_CONTRAST = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (value) => (value /= 255) <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const behind = (element) => {
    const colour = channels(getComputedStyle(element).backgroundColor);
    return colour[3] === 0 ? behind(element.parentElement) : colour;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  return Math.min(...[...document.querySelectorAll("body *")].filter(hasText).map((element) => {
    const ratio = light(channels(getComputedStyle(element).color)) / light(behind(element));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browsed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("APIMINE_HOME", str(folder / "home"))
        patch.chdir(folder)
        formats = ("-f", "html", "-f", "json", "-f", "markdown")
        apimine(
            "site", "acme", "java", "-c", java_corpus(folder / "code"), "-o", "sub/path", "--title", ATTACK, *formats
        )
    return folder / "sub/path"


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """A site of Python code, built again after an edit. Gives its folder and the JSON page of the first build."""
    folder = tmp_path_factory.mktemp("scripts")
    filler = "".join(f"    step{number}()\n" for number in range(100))
    files = {
        "long.py": f"import json\ndef long(thing):\n{filler}    return json.loads(thing)\n{filler}",
        "huge.py": f"import json\ndef huge(thing):\n{filler * 3}    return json.load(thing)\n{filler * 3}",
        "vague.py": "import re\ndef vague(words, n):\n    kept = words.pick()\n"
        "    return re.sub(kept, lambda found: found.group(), words[1:n], ~n)\n",
        **{f"some/deeply/nested/package/folder/save{n}.py": SAVE.replace("#", str(n)) for n in range(20)},
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("APIMINE_HOME", str(folder / "home"))
        patch.chdir(folder)
        arguments = ("-c", "code", "-o", "site", "-f", "html", "-f", "json", "--min-uses", "1")
        write(folder / "code", files)
        apimine("site", "json", "re", *arguments, "--title", "org.apache.commons.collections4.iterators examples")
        first = data(folder / "site", "json.dumps")
        # Every call in `save` changes, `show` moves down, and a new file sorts first.
        edited = {name: "\n\n" + code.replace("record", "entry") for name, code in files.items()}
        write(folder / "code", {**edited, "a.py": SAVE.replace("#", "")})
        apimine("site", "json", "re", *arguments, "--title", "org.apache.commons.collections4.iterators examples")
    return folder / "site", first


@pytest.fixture
def browse(chromium, site):  # noqa: F811
    """Opens a page. No test may cause an error on the console, or a request for anything outside the site."""
    contexts, problems = [], []

    def open_page(path, base=None, **options):
        base = base or site.as_uri()
        contexts.append(chromium.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(f"{base}/") or problems.append(request.url))
        page.goto(f"{base}/{path}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


def test_every_page_is_reached_no_link_is_broken_and_mined_markup_stays_text(browse, site):
    page = browse("index.html")
    anchors, links, waiting = {}, set(), [page.url]
    while waiting:
        if (url := waiting.pop()) in anchors:
            continue
        page.goto(url)
        anchors[url] = page.eval_on_selector_all("[id]", "all => all.map(each => each.id)")
        assert len(set(anchors[url])) == len(anchors[url])
        assert page.evaluate("[window.hacked, document.images.length, document.scripts.length]") == [None, 0, 2]
        assert not page.locator(":is(section, ul, ol, details, p):not(.search *):empty").count()
        found = page.eval_on_selector_all("a", "all => all.map(a => new URL(a.getAttribute('href'), location).href)")
        links.update(map(urldefrag, found))
        waiting += [urldefrag(link).url for link in found]
    assert anchors.keys() == {path.as_uri() for path in site.rglob("*.html")}
    assert [link for link in links if link.fragment and link.fragment not in anchors[link.url]] == []
    page.goto(f"{site.as_uri()}/{api_path(PUT)}")
    for selector, text in ((".brand", ATTACK), (".lead", ATTACK), (".facts", ATTACK_PATH), ("article", ATTACK)):
        assert text in page.locator(selector).first.inner_text()


def test_search_by_keyboard(browse):
    page = browse("index.html")
    options = page.get_by_role("option")
    page.keyboard.press("/")
    page.keyboard.type("box#pu")
    expect(options).to_have_count(2)
    expect(options.first).to_contain_text(ATTACK)
    assert page.evaluate("document.images.length") == 0
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Box.puT")
    page.get_by_role("combobox").fill("zzz")
    expect(page.get_by_role("status")).to_have_text("No results")
    page.keyboard.press("Escape")
    expect(page.get_by_role("status")).to_be_hidden()


def test_search_finds_a_pattern_under_a_sub_path_of_a_server(browse, site):
    handler = partial(SimpleHTTPRequestHandler, directory=os.fspath(site.parents[1]))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            page = browse(api_path("acme.Box.new"), f"http://127.0.0.1:{server.server_port}/sub/path")
            page.get_by_role("combobox").fill("put loop")
            page.get_by_role("option").click()
            expect(page.locator(":target h2")).to_contain_text("loop")
        finally:
            server.shutdown()


def test_copy_expand_and_follow(browse, site):
    page = browse(api_path(PUT))
    patterns = data(site, PUT)["answer"]["patterns"]
    for pattern, section in zip(patterns, page.locator(".pattern").all(), strict=True):
        section.locator(".copy").first.press("Enter")
        expect(section.locator(".copy").first).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == pattern["example"]["code"] + "\n"
        expect(section.locator(".original pre")).to_be_hidden()
        for summary in section.locator("summary").all():
            summary.press("Enter")
        assert section.locator(".original pre").text_content().strip() == pattern["example"]["function"]["code"]
        assert section.locator(".members li:visible").count() == pattern["size"]
    page.locator(".map .hue1 circle").first.click()
    assert page.locator(":target .number").inner_text() == "2"
    page.locator(".listing a", has_text="Box").click()
    expect(page.locator("h1")).to_have_text("new Box")


def test_a_diagram_shows_the_flow_and_its_labels_fit(browse):
    diagram = browse(api_path(PUT)).locator(".pattern", has_text="for (").locator(".groum")
    assert {"new Box", "Box", "loop", "Box.put"} <= set(diagram.locator("text").all_text_contents())
    assert diagram.locator(".api + text").text_content() == "Box.put"
    boxes = diagram.locator("rect:not(.control)").evaluate_all(
        "all => all.map(rect => [rect, rect.nextSibling].map(each => each.getBoundingClientRect().toJSON()))"
    )
    for number, (box, label) in enumerate(boxes):
        assert box["left"] < label["left"] < label["right"] < box["right"]
        for other, _ in boxes[:number]:
            assert any(
                a[end] <= b[start]
                for a, b in ((box, other), (other, box))
                for start, end in (("left", "right"), ("top", "bottom"))
            )


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast_and_phone_width(browse, site, scheme):
    page = browse("index.html", color_scheme=scheme, viewport={"width": 320, "height": 640})
    for path in ("index.html", "api/acme.-box/index.html", api_path(PUT)):
        page.goto(f"{site.as_uri()}/{path}")
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5
        assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_chosen_theme_lasts(browse):
    page = browse("index.html", color_scheme="light")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.get_by_label("Switch to the dark theme").click()
    page.locator(".chips a").first.click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 27)")


def test_it_reads_without_javascript(browse):
    page = browse(api_path(PUT), java_script_enabled=False)
    assert not page.locator("button:visible, input:visible").count()
    page.locator(".original summary").first.click()
    assert page.locator("pre:visible").count() == 3
    page.get_by_text("All packages").click()
    assert page.url.endswith("/path/index.html")


def test_a_link_from_an_earlier_build_opens_the_same_pattern(browse, scripts):
    site, first = scripts
    assert len(first["anchors"]) == 2
    for anchor, pattern in zip(first["anchors"], first["answer"]["patterns"], strict=True):
        page = browse(f"{api_path('json.dumps')}#{anchor}", site.as_uri())
        opened = page.locator(".pattern:is(:target, :has(:target))")
        expect(opened.locator("h2")).to_be_in_viewport()
        assert ("indent=2" in opened.locator("pre").first.inner_text()) == ("indent=2" in pattern["example"]["code"])
        expect(page.locator("#lost-link")).to_be_hidden()


@pytest.mark.parametrize("anchor", ["use-in-a-loop", "u-00000000-abcdef"])
def test_a_link_of_0_2_0_or_to_a_deleted_function_opens_no_pattern_and_says_so(browse, anchor):
    page = browse(f"{api_path(PUT)}#{anchor}")
    expect(page.locator("#lost-link")).to_be_in_viewport()
    assert not page.locator(":target, [id^=use-]").count()
    page.locator(".number").first.click()
    expect(page.locator("#lost-link")).to_be_hidden()


def test_every_use_is_listed_and_no_word_breaks_on_a_phone(browse, scripts):
    page = browse(api_path("json.dumps"), scripts[0].as_uri(), viewport={"width": 320, "height": 640})
    for summary in page.locator(".members summary").all():
        assert summary.inner_text() == "All 21 uses like this"
        summary.click()
    assert page.locator(".members li:visible").count() == 42
    page.locator(".original summary").first.click()
    for part in page.locator(".use-list, .facts, .original .note").all():
        assert part.evaluate(WORDS_SPLIT_OVER_LINES) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.set_viewport_size({"width": 1000, "height": 640})
    assert page.locator(".side").evaluate(WORDS_SPLIT_OVER_LINES) == []


@pytest.mark.parametrize(("api", "lines"), [("json.loads", 202), ("json.load", 400)])
def test_a_long_function_opens_at_its_call_and_copies_as_code(browse, scripts, api, lines):
    page = browse(api_path(api), scripts[0].as_uri())
    page.locator(".original summary").click()
    page.locator(".original .copy").click()
    expect(page.locator(".original .copy")).to_have_text("Copied")
    page.locator(".original pre").scroll_into_view_if_needed()
    expect(page.locator(".original .marked")).to_be_in_viewport()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.count("\n") == lines
    assert copied.rstrip() in data(scripts[0], api)["answer"]["patterns"][0]["example"]["function"]["code"]
    assert page.get_by_text("400 lines around the call, of 602").count() == (lines == 400)


def test_a_diagram_calls_things_what_the_code_does(browse, scripts):
    labels = set(browse(api_path("re.sub"), scripts[0].as_uri()).locator(".groum text").all_text_contents())
    assert {"re.sub", "lambda", "kept", "words"} <= labels
    assert not labels & {"closure", "other", "object", "?"}


def test_search_waits_for_its_index_and_tries_again_after_a_failure(chromium, site):  # noqa: F811
    with chromium.new_context() as context:
        page, requests = context.new_page(), []
        page.route("**/search.js", lambda route: requests.append(route))
        page.goto(f"{site.as_uri()}/index.html")
        with page.expect_request("**/search.js"):
            page.get_by_role("combobox").fill("box.index")
        expect(page.get_by_role("status")).to_contain_text("Loading")
        requests.pop().abort()
        expect(page.get_by_role("status")).to_contain_text("did not load")
        with page.expect_request("**/search.js"):
            page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("Loading")
        requests.pop().fulfill(path=site / "static/search.js")
        expect(page.locator("h1")).to_have_text("Box.index")
