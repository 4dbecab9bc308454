"""Minutes. Scripted scores stand in for the extractor, and scripted answers for the chat model."""

import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum import Summarizer
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference.bundles import BUNDLED_FOR_MEETINGS
from fairseq_negsum.inference.minutes.chooser import Chooser
from fairseq_negsum.inference.minutes.cleaning import cleaned
from fairseq_negsum.inference.minutes.sections import chosen
from fairseq_negsum.inference.minutes.tasks import Tasks
from fairseq_negsum.readers.records import messages_record, text_record
from fairseq_negsum.text.lines import Line, source_lines
from fairseq_negsum.text.words import WORD
from tests.support import meetings
from tests.support.commands import CASES


def said(text):
    return [line.text for line in cleaned(source_lines(text_record(text, 0), "dialogue"))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A: Um, so we we go to th the L_C_D_ , uh , {vocalsound} screen [inaudible] .", ["We go to the LCD screen."]),
        ("A: It is 5 mm in the ER, in twenty twenty, with option b because it fits.", None),
        ("A: So far the PR process, the ad adds and five mm are one one two for Plan A, a cheaper one.", None),
        ("A: Who can send it?\nB: I'll do it.\nA: No. No. No.", ["Who can send it?", "I'll do it.", "No."]),
        ("A: Mm-hmm.\nB: Do we cut it?\nA: Yeah.\nB: Okay.\nA: No.", ["Do we cut it?", "Yeah.", "No."]),
        ("A: The price\nA: goes up.\nB: and sales", ["The price goes up.", "Sales"]),
        ("A: Aye.\nB: Aye.\nC: Aye.\nC: Aye.", ["Aye."] * 3),
        ("A: It works. " + "Like me. Follow me. " * 3 + "It ships.", ["It works.", "It ships."]),
        ("A: " + "thanks for the ride " * 9 + "home", ["Thanks for the ride home"]),
    ],
)
def test_cleaning(text, expected):
    assert said(text) == (expected or [text[3:]])


def test_the_cases_lose_their_markers_and_loops():
    markers, loop = (said((CASES / name).read_text()) for name in ("meeting_markers.txt", "whisper_loop.srt"))
    assert markers[1:] == [
        "A steel body alone is fourteen euros, so I propose plastic.",
        "Then we decide on plastic, and Ben orders three samples by Friday.",
    ]
    assert len(loop) == 6 and loop[0].startswith("The town council") and loop[-1].endswith("by a third.")


@given(
    st.lists(st.sampled_from(["\nA: ", "\nB: ", "um ", "so, ", "no ", "5 ", "cat ", "c ", ". ", "? ", "{gap} ", "ok "]))
)
def test_cleaning_adds_no_word(pieces):
    text = "A: " + "".join(pieces)
    words = iter(WORD.findall(text.lower()))
    assert all(word in words for line in said(text) for word in WORD.findall(line.lower()))


@pytest.mark.parametrize(
    ("text", "owners"),
    [
        ("I'll tell Will about it.", ["Ann Lee"]),
        ("Will orders it, and Dr. Rao will pay.", ["Will", "Dr Rao"]),
        ("Will you book it?", ["Dr Rao"]),
        ("It will rain on Will's car.", []),
        ("The marketing expert watches trends.", ["Marketing"]),
        ("Nathan, I'd like you to draw it.", ["Nathan"]),
        ("Thanks, Will, I'll book it.", ["Ann Lee"]),
        ("Will, I'll send it, and Rao will pay.", ["Ann Lee", "Dr Rao"]),
        ("Who can send it?", ["Dr Rao"]),
        ("Will won't write it. Shipping will be late. We will not ship.", []),
        ("I will not do it.", []),
        ("Everyone has to sign.", ["Everyone"]),
        ("You're going to draw it.", [None]),
    ],
)
def test_a_tasks_owner(text, owners):
    tasks, answer = (
        Tasks(["Ann Lee", "Will", "Dr. Rao (guest)", "Marketing"]),
        Line(1, "Dr. Rao (guest)", "Sure.", (0, 0)),
    )
    assert tasks.owners(Line(0, "Ann Lee", text, (0, 0)), [answer]) == owners


@pytest.mark.parametrize(
    ("speaker", "text", "answer", "owners"),
    [
        ("Al", "Bo, please send it.", "Sorry, I can't.", []),
        ("Al", "I'll send it.", "No, don't.", []),
        ("Al", "I'll send it.", "No rush.", ["Al"]),
        ("", "I'll send it.", "I can't wait.", [None]),
    ],
)
def test_a_task_that_is_turned_down_is_none(speaker, text, answer, owners):
    assert Tasks(["Al", "Bo"]).owners(Line(0, speaker, text, (0, 0)), [Line(1, "Bo", answer, (0, 0))]) == owners


def test_a_changed_decision_is_another_with_the_time_of_its_own_caption(minutes):
    minutes.clear()
    cues = ("<v Anna>We decide on a tent price of 25 euros.", "Oh.", "We decide on a tent price of 30 euros.")
    text = "WEBVTT" + "".join(f"\n\n{n}0:00.000 --> {n}0:05.000\n{cue}" for n, cue in enumerate(cues))
    result = Summarizer.load("meeting")(text)
    assert [(item.text[-10:], item.times) for item in result.sections["decisions"]] == [
        ('25 euros."', ("00:00",)),
        ('30 euros."', ("20:00",)),
    ]
    assert "30 euros" in result.summary


@pytest.mark.parametrize(
    ("text", "times"),
    [
        (
            [{"speaker": "Al", "text": "Hi", "start": time} for time in (65000, [4.5, 6], float("nan"))],
            ["65000", "0:00:04", None],
        ),
        ("[10:01] Al: Hi\nBo (10:02:30): Yo\nAl: Hm\n[9:15 pm]\nBo: Ok", ["10:01", "10:02:30", None, "9:15 pm"]),
        ("1/2/24, 10:01 - Al: Hi\n1/2/24, 10:02 - Bo: Yo", ["1/2/24, 10:01", "1/2/24, 10:02"]),
        ("[1/2/24, 10:01:00] Al: Hi\n[1/2/24, 10:02:03] Bo: Yo", ["1/2/24, 10:01:00", "1/2/24, 10:02:03"]),
        (
            "WEBVTT\n\n00:01.500 --> 00:03.000\n<v\xa0Al>Hi\n\n01:00:04.000 --> 01:00:05.000\nBo: Yo",
            ["00:01", "01:00:04"],
        ),
        (
            [{"speaker": "Al", "text": "Hi", "start": 0}, {"speaker": "Bo", "text": "Yo", "start": 75.5}],
            ["0:00:00", "0:01:15"],
        ),
    ],
)
def test_turns_keep_their_times(text, times):
    record = (text_record if isinstance(text, str) else messages_record)(text, 0)
    assert [turn.time for turn in record.turns] == times


def test_minutes_hold_what_is_supported_with_its_owner_turns_and_times(minutes, negsum, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text(meetings.TEXT)
    row = json.loads(negsum("summarize --json", tmp_path / "a.txt").ok().output)
    found = {name: [(item["text"], item["owner"]) for item in items] for name, items in row["sections"].items()}
    assert found == {
        # The model turned the rejection round, so that line is quoted. Its problem is not supported, and goes.
        "decisions": [("They decided on the tent.", None), ('Anna said: "We won\'t bring the stove."', None)],
        "actions": [("Boris will bring the map by Friday.", "Boris")],
    }
    (action,) = row["sections"]["actions"]
    assert [meetings.TEXT[a:b] for a, b in action["evidence"]] == ["Boris: Um, I'll bring the map by Friday."]
    assert (action["turns"], action["times"]) == ([meetings.TEXT.count("\n")], ["11:59"])
    assert row["summary"].startswith("The meeting was about the tent. The main topics were")
    assert "Boris said that he bought the rope." in row["summary"] and "{" not in row["summary"]

    assert negsum("summarize", tmp_path / "a.txt").output == row["summary"] + "\n"
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    printed = negsum("summarize", tmp_path / "a.txt").output
    assert re.search(r"\n\nActions\n- Boris will bring the map by Friday\. \(11:59, turn \d+\)\n", printed)


def test_the_overview_keeps_to_its_budget_and_to_what_was_said(minutes):
    minutes["The meeting was about"] = "The meeting was about a remote control."
    summarizer = Summarizer.load("meeting")
    for words in (1, 12, 40, None):
        overview = summarizer(meetings.TEXT, max_words=words).summary
        assert 0 < len(overview.split()) <= (words or 120) and "remote" not in overview
    short = summarizer("Anna: We decide on the tent.\nBoris: I'll bring the map by Friday.", kind="article")
    assert "tent" in short.summary and "map" in short.summary
    assert (summarizer("A: Um. {gap}\nB: Okay.").summary, summarizer("").sections) == ("", {})


def test_the_bundled_extractor_finds_the_task_and_the_decision(hub):
    hub("sentence-transformers/all-MiniLM-L6-v2")
    lines = cleaned(source_lines(text_record((CASES / "meeting_markers.txt").read_text(), 0), "dialogue"))
    chooser = Chooser(BUNDLED_FOR_MEETINGS, Hardware())
    assert np.argmax(chooser(lines)["actions"]) == np.argmax(chooser(lines)["decisions"]) == 2
    late = [*lines * 3, Line(9, "Ana", "We decided to set the retail price at 30 euros.", (0, 0))]
    assert 9 in chosen(chooser(late)["decisions"], "decisions")
