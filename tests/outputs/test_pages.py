import json
import shutil

import pytest

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.writers.published import shared_model
from tests.support import documents, meetings, seq2seq

HOSTILE = "<img src=x onerror=alert(1)></script><script>alert(2)</script> &amp;"


@pytest.fixture(scope="module")
def browser():
    if (
        program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    ) is None:
        pytest.skip("needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    page, trouble = browser.new_page(viewport={"width": 400, "height": 700}), []
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request))

    def run(path):
        page.goto(path.as_uri())
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        return page

    yield run
    assert trouble == []


def test_a_dialogue_page_shows_the_turn_that_a_sentence_rests_on(trained_bart, negsum, visit, tmp_path):
    chats = ["Boris: How are you?\nAnna: I will bring the tent.\nBoris: Thanks a lot.", f"<b>Al: {HOSTILE}", ""]
    documents.write_lines(tmp_path / "a.jsonl", [{"id": HOSTILE, "dialogue": chat} for chat in chats])
    model = ("--model", trained_bart / "model")
    negsum("explain", tmp_path / "a.jsonl", *model, "--out", tmp_path / "a.html").ok()
    page = visit(tmp_path / "a.html")
    first, second = page.locator("section").all()
    summary = negsum("summarize", tmp_path / "a.jsonl", *model).ok().output.split("\n")[0]
    assert first.locator(".sentence").inner_text() == f"1{summary}"
    first.locator(".sentence").click()
    assert first.locator(".sentence").get_attribute("aria-pressed") == "true"
    falls = list(map(float, first.locator(".fall").all_inner_texts()))
    assert max(falls) == falls[1]
    assert "I will bring the tent." in first.locator("tr.lit").first.inner_text()
    assert second.locator("tbody td").first.inner_text() == page.locator("h2").first.inner_text() == HOSTILE
    assert second.locator(".sentence mark").count() > 0
    assert "This input is blank" in page.inner_text("body")


def test_a_ready_models_page_shows_each_verdict(judge, negsum, visit, tmp_path, monkeypatch):
    judge(lambda *_: "Yes")
    seq2seq.script(shared_model("chat", Hardware()), monkeypatch, lambda *_: ["Anna has a tent. It costs 40."])
    (tmp_path / "a.txt").write_text("Anna: I have a tent.\nBoris: What does it cost?")
    negsum("explain", tmp_path / "a.txt", "--out", tmp_path / "a.html").ok()
    page = visit(tmp_path / "a.html")
    verdicts = [text.partition(" · ")[2] for text in page.locator(".sentence .verdict").all_inner_texts()]
    assert verdicts == ["supported", "40 is not in the source"] and page.locator(".doubted").count() == 1


def test_a_meetings_page_opens_with_its_minutes_and_an_item_unfolds_its_turns(minutes, negsum, visit, tmp_path):
    (tmp_path / "a.txt").write_text(meetings.TEXT.replace("on day 3", HOSTILE))
    negsum("explain", tmp_path / "a.txt", "--out", tmp_path / "a.html").ok()
    page = visit(tmp_path / "a.html")
    assert page.locator("h3").all_inner_texts() == ["Decisions", "Actions", "Other notes"]
    assert page.locator("tr:visible").count() == 0
    page.locator(".item summary", has_text="map").click()
    (row,) = page.locator("tr:visible").all_inner_texts()
    assert "11:59" in row and row.endswith("Boris: Um, I'll bring the map by Friday.")
    page.locator(".transcript summary").click()
    assert HOSTILE in page.inner_text(".transcript")


def test_an_article_page_shows_scores_arcs_and_entities(trained_extractor, negsum, visit, tmp_path):
    text = f"Clara stole a map from the Café Zoë after the guards had left. Clara wrote {HOSTILE} on it."
    (tmp_path / "a.txt").write_text(text)
    negsum("explain", tmp_path / "a.txt", "--model", trained_extractor / "model", "--out", tmp_path / "a.html").ok()
    annotation = json.loads(negsum("annotate --json", tmp_path / "a.txt").ok().output)
    page = visit(tmp_path / "a.html")
    assert page.locator(".words").all_inner_texts() == [text[e["start"] : e["end"]] for e in annotation["edus"]]
    assert page.locator(".arc").count() == len(annotation["edus"]) - 1
    assert page.locator(".chosen .words").all_inner_texts() == [page.inner_text(".summary")]
    page.locator(".entity").first.click()
    assert page.locator(".words .lit").all_inner_texts() == ["Clara", "Clara"]


def test_a_comparison_page_plots_intervals_and_lists_the_largest_differences(negsum, visit, tmp_path):
    documents.write_lines(
        tmp_path / "r.jsonl", [{"id": n, "dialogue": f"A: {HOSTILE}", "summary": "a b c d"} for n in "xyz"]
    )
    (tmp_path / "one.txt").write_text("a b c d\na\na b\n")
    (tmp_path / "two.txt").write_text("<img src=x>\na b c d\na b c\n")
    negsum(
        "compare --references",
        tmp_path / "r.jsonl",
        tmp_path / "one.txt",
        tmp_path / "two.txt",
        "--page",
        tmp_path / "c.html",
    ).ok()
    page = visit(tmp_path / "c.html")
    assert page.locator("details[open] .example summary").all_inner_texts() == ["y", "z", "x"]
    one, two, lead = (dot.bounding_box()["x"] for dot in page.locator("figure").first.locator("circle").all())
    assert lead < two < one


def test_no_other_file_is_replaced(negsum, tmp_path):
    (tmp_path / "a.txt").write_text("Mine.")
    assert "this command reads" in negsum("explain", tmp_path / "a.txt", "--out", tmp_path / "a.txt").error()
    assert (tmp_path / "a.txt").read_text() == "Mine."
