# ruff: noqa: F811 (the fixtures are imported)
import json
from pathlib import Path

import pytest
from browser import chromium, visit  # noqa: F401
from click.testing import CliRunner
from playwright.sync_api import expect
from study import studies

from apimine.cli.eval import command as evaluate
from apimine.report.study import participant_files
from apimine.study.key import load_key

# What four simulated participants think of readLine and of join. They go by the page alone, never by the key.
OURS = [(5, 5), (5, 4), (4, 4), (4, 3)]
THEIRS = [(2, 2), (3, 2), (3, 3), (4, 4)]
PREFERRED = [("ours", "ours"), ("ours", "ours"), ("ours", "similar"), ("theirs", "similar")]
T3 = 3.182446  # Student's t at 97.5%, with 3 degrees of freedom

READ_PAGES = """() => [...document.querySelectorAll(".item")].map(page => ({
    id: page.id,
    api: page.querySelector("h2").textContent,
    panels: Object.fromEntries([...page.querySelectorAll(".panel")].map(
        panel => [panel.querySelector("h3").textContent, panel.textContent])),
    uses: [...page.querySelectorAll(".group pre")].map(use => use.textContent),
}))"""


def open_form(visit, study, code="P01"):
    return visit((study / f"participants/forms/{code}.html").read_text(encoding="utf-8"))


def next_page(page):
    page.locator("#next").press("Enter")


def choose(page, name, place):
    page.locator(f"[name={name}]").nth(place).press("Space")


def save(page, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the response file").click()
    download.value.save_as(folder / download.value.suggested_filename)
    return json.loads((folder / download.value.suggested_filename).read_text())


def fill_in(page, person):
    choose(page, "consent", 0)
    next_page(page)
    page.get_by_label("years have you").fill("2,5")
    choose(page, "role", 0)
    for item in page.evaluate(READ_PAGES):
        next_page(page)
        api, panels = item["api"].endswith("join"), item["panels"]
        for place, use in enumerate(item["uses"], 1):
            is_first = "while" in use or "start()" in use or (person == 3 and "parse0" in use)
            page.locator(f"[name={item['id']}_{place}]").fill(f"{'first' if is_first else 'second'} of {person}")
        if "Set A" in panels:
            sides = (
                ["theirs", "similar", "ours"]
                if studies.RIVAL_MARK in panels["Set A"]
                else ["ours", "similar", "theirs"]
            )
            choose(page, item["id"], sides.index(PREFERRED[person][api]))
        elif "Examples" in panels:
            choose(page, item["id"], (THEIRS if studies.RIVAL_MARK in panels["Examples"] else OURS)[person][api] - 1)
        elif panels:
            choose(page, item["id"], 4 - person)
    next_page(page)


def test_from_the_forms_to_figures_worked_out_by_hand(visit, study, inputs, tmp_path):
    for person in range(4):
        seen = open_form(visit, study, f"P0{person + 1}")
        fill_in(seen.page, person)
        save(seen.page, tmp_path / "saved")
        assert seen.errors == seen.requests == []
    results = studies.analyze(study, tmp_path / "saved")
    assert results["problems"] == []
    assert results["participants"][0]["background"] == {"role": "Student", "years": "2.5"}

    ours, theirs, representative = results["ratings"]
    assert (ours["condition"], ours["overall"]["counts"]) == ("default", [0, 0, 1, 4, 3])
    assert (theirs["condition"], theirs["overall"]["counts"]) == (studies.RIVAL, [0, 3, 3, 2, 0])
    # The participants' means are 5, 4.5, 4 and 3.5, with a variance of 5/12.
    assert ours["overall"]["mean"] == pytest.approx({"value": 4.25, "low": 4.25 - T3 * (5 / 48) ** 0.5, "high": 5})
    assert ours["tests"]["sign_p"] == ours["tests"]["wilcoxon_p"] == 2 / 16
    assert [part["mean"]["value"] for part in ours["by_api"]] == [4.5, 4]
    assert representative["overall"]["counts"] == [0, 4, 4, 4, 4]
    # The differences are 3, 2, 1 and -0.5: the lone negative one has rank 1 of 10.
    [difference] = results["differences"]
    assert difference["mean"]["value"] == 1.375
    assert difference["tests"] == pytest.approx(
        {"above": 3, "below": 1, "tied": 0, "sign_p": 10 / 16, "cohens_g": 0.25}
        | {"wilcoxon_w": 1, "wilcoxon_p": 4 / 16, "rank_biserial": 0.8}
    )

    [compared] = results["comparisons"]
    assert compared["overall"]["counts"] == [5, 2, 1]
    assert [share["value"] for share in compared["overall"]["shares"]] == [5 / 8, 2 / 8, 1 / 8]
    # Within the items 6/3 + 8/3 ordered pairs disagree; among all 8 answers, 34 do.
    assert compared["alpha"] == pytest.approx(1 - 7 * (14 / 3) / 34)

    reading, joining = results["labelling"]
    assert (joining["alpha"], joining["ari"], joining["groups"]) == (1, 1, 2)
    assert {use["id"][:5]: use["dissenters"] for use in reading["uses"] if use["dissenters"]} == {"use10": ["P04"]}
    # P04 differs on 5 of 15 pairs; 25 of the 60 votes say "together". Its ARI with each other person is 12/37.
    assert reading["alpha"] == pytest.approx(1 - 59 * (5 * 2) / (2 * 25 * 35))
    assert reading["ari"] == pytest.approx((1 + 12 / 37) / 2)

    header, *rows = studies.read_csv(tmp_path / "results/answers.csv")
    tidy = [dict(zip(header, row, strict=True)) for row in rows]
    assert len(tidy) == 4 * (12 + 2 + 4 + 4)
    assert sorted(row["preferred"] for row in tidy if row["preferred"]) == ["default"] * 5 + ["muse"] + ["similar"] * 2
    assert all(float(row["seconds"]) >= 0 for row in tidy)

    consensus = [tmp_path / "results/consensus.csv", "--corpus", inputs / "uses.jsonl"]
    scored = CliRunner().invoke(evaluate, ["clusters", *map(str, consensus), "--method=default", "-j1", "-fjson"])
    assert json.loads(scored.stdout)["mean"]["default"]["ari"] == 1

    report = visit((tmp_path / "results/report.html").read_text(encoding="utf-8"))
    expect(report.page.get_by_role("cell", name="4.25 [3.22, 5.00]")).to_be_visible()
    expect(report.page.get_by_role("img", name="Neutral: 1. Useful: 4. Very useful: 3.")).to_be_visible()
    groups = report.page.locator("h3:text('groups of BufferedReader.readLine') + div tr")
    assert sorted(groups.all_inner_texts()[1:]) == [
        "first of 0\tfirst of 1, first of 2, first of 3\t3\t0",
        "second of 0\tsecond of 1, second of 2, second of 3\t3\t1",
    ]
    report.page.get_by_text("The 3 uses in “second of 0”").first.click()
    expect(report.page.get_by_text("1 of 4 put it elsewhere. P04 in “first of 3”")).to_be_visible()
    for name in ("parse0", "parse1", "parse2"):
        expect(report.page.get_by_text(name)).to_be_visible()
    assert report.errors == report.requests == []


def test_progress_and_times_outlast_a_reload_until_erased(visit, study, tmp_path):
    page = open_form(visit, study).page
    page.clock.install()
    page.clock.pause_at("2100-01-01")
    choose(page, "consent", 0)
    next_page(page)
    next_page(page)
    page.locator("[name=q1_1]").fill("<b>Loop")
    page.locator("#q1 .group").nth(1).get_by_role("button", name="<b>loop").click()
    page.locator("#q1 textarea").fill("hard")
    page.clock.run_for(7000)
    page.reload()
    expect(page.locator("[name=q1_2]")).to_have_value("<b>loop")
    page.clock.run_for(5000)
    next_page(page)
    page.clock.run_for(3000)
    while page.locator("#next").is_visible():
        next_page(page)
    expect(page.locator("#skipped")).to_contain_text("Item 2")
    response = save(page, tmp_path)
    assert response["answers"] == {"consent": "Yes", "q1_1": "<b>Loop", "q1_2": "<b>loop"}
    assert response["comments"] == {"q1": "hard"}
    assert [response["seconds"][name] for name in ("q1", "q2", "q3")] == [12, 3, 0]

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Erase").click()
    page.reload()
    assert page.evaluate("localStorage.length") == 0
    expect(page.get_by_label("Yes")).not_to_be_checked()


def load(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Load your response file").click()
    chooser.value.set_files(path)
    expect(page.locator("#loaded")).to_contain_text(path.name)
    return page.locator("#loaded").inner_text()


def test_a_saved_file_continues_in_another_browser(visit, study, tmp_path):
    page = open_item(visit, study, "q5")
    choose(page, "q5", 2)
    page.locator("#q5 textarea").fill("<b>close")
    page.get_by_role("button", name="Go to Save").click()
    first = save(page, tmp_path / "first")

    seen = open_form(visit, study)
    expect(seen.page.get_by_role("button", name="Go to Save")).to_be_hidden()  # consent comes first
    assert load(seen.page, next((tmp_path / "first").iterdir())).startswith("Loaded")
    seen.page.reload()
    expect(seen.page.locator("#q6")).to_be_visible()
    choose(seen.page, "q6", 0)
    seen.page.get_by_role("button", name="Go to Save").click()
    seen.page.get_by_role("button", name="Item 1", exact=True).click()
    seen.page.get_by_role("button", name="Go to Save").press("Enter")
    second = save(seen.page, tmp_path / "second")
    assert second["answers"] == first["answers"] | {"q6": "Not useful at all"}
    assert second["comments"] == {"q5": "<b>close"}
    assert all(second["seconds"][name] >= time for name, time in first["seconds"].items())
    assert seen.errors == seen.requests == []


def test_loading_a_wrong_or_older_file_loses_no_answer(visit, study, key, tmp_path):
    page = open_item(visit, study, "q5")
    choose(page, "q5", 0)
    page.get_by_role("button", name="Go to Save").click()
    before = stored(page)["answers"]
    older = {"q5": "Useful", "q6": "Neutral"}
    studies.write_response(tmp_path / "theirs.json", key, "P02", older)
    studies.write_response(tmp_path / "other.json", key, "P01", older, study="S00000000")
    studies.write_response(tmp_path / "odd.json", key, "P01", {"q5": 4})
    studies.write_response(tmp_path / "older.json", key, "P01", older)
    (tmp_path / "cut.json").write_text((tmp_path / "older.json").read_text()[:-9])
    messages = {"theirs": "P02", "other": "another study", "odd": "damaged", "cut": "damaged", "older": "not loaded"}
    for name, message in messages.items():  # Playwright dismisses the question about the last
        assert message in load(page, tmp_path / f"{name}.json")
        assert stored(page)["answers"] == before
    (tmp_path / "resaved.json").write_text((tmp_path / "older.json").read_text(), encoding="utf-8-sig")
    page.on("dialog", lambda dialog: dialog.accept())
    load(page, tmp_path / "resaved.json")
    assert stored(page)["answers"] == before | older


def test_a_response_of_the_last_release_loads_whole(visit, tmp_path):
    released = Path(__file__).parent / "made-by-0.2.0"
    _, form = next(participant_files(load_key(released / "key.json"), ["html"]))
    page = visit(form.decode()).page
    load(page, released / "responses/P01.json")
    assert save(page, tmp_path)["answers"] == json.loads((released / "responses/P01.json").read_text())["answers"]


def test_withdrawn_consent_saves_no_answer(visit, study, tmp_path):
    page = open_form(visit, study).page
    expect(page.locator("#next")).to_be_disabled()
    choose(page, "consent", 0)
    next_page(page)
    choose(page, "role", 1)
    page.locator("#back").click()
    choose(page, "consent", 1)
    next_page(page)
    assert save(page, tmp_path)["answers"] == {"consent": "No"}


def test_the_printable_page_shows_every_question(visit, study, key):
    seen = visit((study / "participants/print/P01.html").read_text(encoding="utf-8"))
    seen.page.emulate_media(media="print")
    assert seen.page.locator(".id:visible").all_inner_texts() == list(studies.simulated(key, "P01"))
    assert seen.errors == seen.requests == []


def open_item(visit, study, name, **options):
    page = visit((study / "participants/forms/P01.html").read_text(encoding="utf-8"), **options).page
    choose(page, "consent", 0)
    while not page.locator(f"#{name}").is_visible():
        next_page(page)
    return page


def stored(page):
    return json.loads(page.evaluate("localStorage.getItem(localStorage.key(0))"))


@pytest.mark.parametrize("is_touch", [False, True])
@pytest.mark.parametrize("under_pointer", ["#q6 .options label", "#next"])
def test_a_double_click_on_next_turns_one_page_and_answers_nothing(visit, study, under_pointer, is_touch):
    page = open_item(visit, study, "q5", has_touch=is_touch)
    # What comes to lie under the pointer depends on the code that is shown, so this puts it there.
    page.evaluate(
        """selector => {
            for (const each of [document.querySelector("#next"), document.querySelector(selector)]) {
                Object.assign(each.style, {position: "fixed", left: 0, top: 0, zIndex: each.id ? 5 : 6});
            }
        }""",
        under_pointer,
    )
    if is_touch:
        page.touchscreen.tap(30, 20)
        page.touchscreen.tap(31, 21)
    else:
        page.mouse.click(30, 20, click_count=3)
    expect(page.locator("#q6")).to_be_visible()
    assert stored(page)["answers"] == {"consent": "Yes"}
    page.locator("#q6 .options label").last.dblclick()
    assert list(stored(page)["answers"]) == ["consent", "q6"]


def test_a_choice_can_be_cleared(visit, study, tmp_path):
    page = open_item(visit, study, "q5")
    clear = page.get_by_role("button", name="Clear")
    expect(clear).to_have_count(0)
    choose(page, "q5", 2)
    clear.click()
    expect(page.locator("#q5 input").first).to_be_focused()
    page.reload()
    expect(page.locator("#q5 :checked")).to_have_count(0)
    while page.locator("#next").is_visible():
        next_page(page)
    expect(page.locator("#skipped")).to_contain_text("Item 5")
    assert not save(page, tmp_path)["answers"].get("q5")


def test_cleared_consent_stays_cleared(visit, study):
    page = open_item(visit, study, "consent")
    page.get_by_role("button", name="Clear").click()
    page.reload()
    expect(page.locator("#next")).to_be_disabled()


def test_any_id_of_a_background_question_works(visit, inputs, tmp_path):
    ids = ["dataset", "constructor", "length", "children", "id", "end", "next", "background", "study", "hidden"]
    questions = "".join(f'[[background]]\nid = "{name}"\ntext = "Your {name}?"\n' for name in ids)
    (tmp_path / "questions.toml").write_text(f'consent = ""\n{questions}')
    options = ["--participants=2", "--questions", tmp_path / "questions.toml"]
    studies.export(inputs, tmp_path / "study", studies.APIS[0], *options)
    seen = open_form(visit, tmp_path / "study")
    answers = {name: f"my {name}" for name in ids if name != "constructor"}
    for name, answer in answers.items():
        seen.page.get_by_label(f"Your {name}?").fill(answer)
    next_page(seen.page)
    choose(seen.page, "q1", 0)
    next_page(seen.page)
    seen.page.reload()
    expect(seen.page.locator("#skipped button")).to_have_text(["About you"])
    save(seen.page, tmp_path / "saved")
    [person] = studies.analyze(tmp_path / "study", tmp_path / "saved")["participants"]
    assert (person["code"], person["background"]) == ("P01", answers | {"constructor": ""})
    assert seen.errors == []
