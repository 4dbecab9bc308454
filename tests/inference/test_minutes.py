"""Minutes. Scripted scores stand in for the extractor, and scripted answers for the writer."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum import Summarizer
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference.bundles import BUNDLED_FOR_MEETINGS
from fairseq_negsum.inference.minutes import tasks
from fairseq_negsum.inference.minutes.chooser import Chooser, best_lines
from fairseq_negsum.inference.minutes.cleaning import cleaned
from fairseq_negsum.inference.minutes.notes import Note
from fairseq_negsum.prepare.labelled_meetings import read_meetings
from fairseq_negsum.readers.records import messages_record, text_record
from fairseq_negsum.text.lines import Line, source_lines
from fairseq_negsum.text.words import WORD
from fairseq_negsum.writers.reading import Reading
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
        (
            "A: It works. " + "Rate us. Follow me. " * 3 + "It ships.",
            ["It works.", "Rate us.", "Follow me.", "It ships."],
        ),
        ("A: " + "Do not ship on Friday. " * 3, ["Do not ship on Friday."]),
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
    assert len(loop) == len(set(loop)) and any(own.endswith("by a third.") for own in loop)


@given(
    st.lists(st.sampled_from(["\nA: ", "\nB: ", "um ", "so, ", "no ", "5 ", "cat ", "c ", ". ", "? ", "{gap} ", "ok "]))
)
def test_cleaning_adds_no_word(pieces):
    text = "A: " + "".join(pieces)
    words = iter(WORD.findall(text.lower()))
    assert all(word in words for line in said(text) for word in WORD.findall(line.lower()))


@pytest.mark.parametrize(
    ("note", "said", "owner"),
    [
        ("Roger will order samples.", "Ann Lee: Roger, can you order samples?", "Roger"),
        ("Ann will order samples.", "Ann Lee: I order samples.", "Ann Lee"),
        ("The Project Manager is to order samples.", "Project Manager (guest): I order samples.", "Project Manager"),
        ("Werner and Ann will order samples.", "Ann Lee: Werner and I order samples.", "Werner and Ann"),
        ("Roger will order samples.", "Ann Lee: Somebody must order samples.", None),
        ("Samples are to be ordered.", "Ann Lee: We order samples.", None),
        ("They will order samples.", "Ann Lee: They order samples.", None),
        ("The samples will be ordered.", ": The samples must be ordered.", None),
        ("The speaker will order samples.", ": I will order samples.", None),
    ],
)
def test_a_task_has_an_owner_only_if_its_turns_name_one(note, said, owner):
    speaker, text = said.split(": ")
    task = Note(note, {"actions": 1.0}, [Line(0, speaker, text, (0, 0))], 1.0)
    assert tasks.owner(task, _reading(f"{speaker or 'Zed'}: Hello.\nRoger: Hello.")) == owner


def _reading(text):
    record = text_record(text, 0)
    return Reading(record, "dialogue", source_lines(record, "dialogue"))


@pytest.mark.parametrize(
    ("said", "owner"),
    [
        ("On Monday I can collect the forms.", "Ann Lee"),
        ("I can't collect the forms.", None),
        ("I think that the forms must be collected.", None),
        ("I'll collect the forms, and you file them.", None),
        ("Roger, I'd like you to collect the forms.", "Roger"),
        ("Werner, you collect the forms.", "Werner"),
        ("Well, you collect the forms.", None),
        ("Roger, the forms are late.", None),
    ],
)
def test_a_quoted_task_has_an_owner_only_if_its_words_name_one(said, owner):
    reading = _reading(f"Roger: Well, we have Werner here.\nAnn Lee: {said}")
    assert tasks.owner(Note(said, {"actions": 1.0}, reading.lines[-1:], 1.0, is_quoted=True), reading) == owner


def test_a_task_that_the_notes_of_a_long_meeting_pass_over_is_quoted_and_one_that_they_tell_is_not(minutes):
    filler = "".join(f"Anna: The weather on day {n} was mild, and dry enough for a walk.\n" for n in range(60))
    promises = ["I'll send the signed lease to the bank.", "I'll post the blue forms on Monday."]
    text = filler + "".join(f"Boris: {own}\nAnna: Fine.\n" for own in (*promises, "I'll show my next blue slide now."))
    minutes.draft, minutes.labels = "Boris plans to post the forms on Monday.", dict.fromkeys(promises, "task")
    actions = Summarizer.load("meeting")(text).sections["actions"]
    assert [(item.text, item.owner, item.turns) for item in actions] == [
        (f'Boris: "{promises[0]}"', "Boris", (60,)),
        (minutes.draft, "Boris", (62,)),
    ]


def test_in_a_long_meeting_what_only_sounds_like_an_item_is_not_listed(minutes):
    filler = "".join(f"Anna: The weather on day {n} was mild, and dry enough for a walk.\n" for n in range(60))
    promises = ["I'll send the signed lease to the bank.", "I'll see you all again after the break."]
    text = filler + "".join(f"Boris: {own}\nAnna: Fine.\n" for own in promises)
    minutes.draft = "Boris will see them all again after the break."
    minutes.labels = dict.fromkeys([*promises, minutes.draft], "task")
    assert [item.text for item in Summarizer.load("meeting")(text).sections["actions"]] == [f'Boris: "{promises[0]}"']


def test_a_later_decision_replaces_an_earlier_one_and_has_its_own_time(minutes):
    minutes.labels = dict.fromkeys(
        ["They set a tent price of 25 euros.", "They set a tent price of 30 euros."], "decided"
    )
    minutes.draft = " ".join(minutes.labels)
    cues = ("<v Anna>We set a tent price of 25 euros.", "<v Bo>Too low.", "<v Anna>Make the tent price 30 euros.")
    text = "WEBVTT" + "".join(f"\n\n{n}0:00.000 --> {n}0:05.000\n{cue}" for n, cue in enumerate(cues))
    result = Summarizer.load("meeting")(text)
    assert [(item.text[-9:], item.times[-1]) for item in result.sections["decisions"]] == [("30 euros.", "20:00")]
    assert "25" not in result.summary
    minutes.false = ["Earlier:"]  # They are two matters after all.
    assert len(Summarizer.load("meeting")(text).sections["decisions"]) == 2


def test_in_a_long_meeting_the_graph_must_agree_to_an_item_and_chooses_what_is_read(minutes):
    filler = "".join(f"Anna: The weather on day {n} was mild, and dry enough for a walk.\n" for n in range(900))
    minutes.labels = {"Boris bought the rope.": "task", "Boris will bring the map by Friday.": "task"}
    result = Summarizer.load("meeting")(filler + meetings.TEXT)
    assert [item.text for item in result.sections["actions"]] == ["Boris will bring the map by Friday."]
    read = " ".join(prompt.source for prompt in minutes.written)
    assert "map by Friday" in read and 0.3 < read.count("weather") / 900 < 0.9


@pytest.mark.parametrize(
    ("text", "times"),
    [
        (
            [{"speaker": "Al", "text": "Hi", "start": time} for time in (1.0, [4.5, 6], float("nan"))],
            ["0:00:01", "0:00:04", None],
        ),
        ([{"speaker": "Al", "text": "Hi", "start": time} for time in (65000, 68000)], ["65000", "68000"]),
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
    assert found == {  # The stove is not believed, and no turn bears out a remote control.
        "decisions": [("They decided on the tent.", None)],
        "actions": [("Boris will bring the map by Friday.", "Boris")],
    }
    (action,) = row["sections"]["actions"]
    assert [meetings.TEXT[a:b] for a, b in action["evidence"]] == ["Boris: Um, I'll bring the map by Friday."]
    assert (action["turns"], action["times"]) == ([meetings.TEXT.count("\n")], ["11:59"])
    assert row["summary"] == "Boris bought the rope. They decided on the tent. Boris will bring the map by Friday."
    assert "{" not in minutes.written[0].source and len(row["statements"]) == 3

    assert negsum("summarize", tmp_path / "a.txt").output == row["summary"] + "\n"
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    printed = negsum("summarize", tmp_path / "a.txt").output
    assert re.search(r"\n\nActions\n- Boris will bring the map by Friday\. \(11:59, turn \d+\)\n", printed)


def test_the_overview_keeps_to_its_budget_and_keeps_the_outcome_first(minutes):
    summarizer = Summarizer.load("meeting")
    for words in (1, 12, 40, None):
        assert 0 < len(summarizer(meetings.TEXT, max_words=words).summary.split()) <= (words or 300)
    assert summarizer(meetings.TEXT, max_words=12).summary.endswith("tent. Boris will bring the map by Friday.")
    short = summarizer("Anna: We decide on the tent.\nBoris: I'll bring the map by Friday.", kind="article")
    assert "tent" in short.summary and "map" in short.summary
    assert (summarizer("A: Um. {gap}\nB: Okay.").summary, summarizer("").sections) == ("", {})


def test_flan_can_write_minutes_too(ready_models, hub):
    hub("sentence-transformers/all-MiniLM-L6-v2")
    assert Summarizer.load("meeting", writer="flan")(meetings.TEXT).statements


def test_the_bundled_weights_choose_what_people_chose(hub, real_data):
    """Weights that have learned nothing take about a third of the marked lines with a third of the words."""
    hub("sentence-transformers/all-MiniLM-L6-v2")
    meeting = next(own for own in read_meetings(str(real_data("ami") / "valid.jsonl")) if own.record.id == "ES2006a")
    lines = cleaned(source_lines(meeting.record, "dialogue"))
    chances = Chooser(BUNDLED_FOR_MEETINGS, Hardware())(lines)
    read = best_lines(lines, sum(chances.values()), sum(line.words for line in lines) // 3)
    marked = {line for line in lines if line.turn in meeting.sections["decisions"] | meeting.sections["actions"]}
    assert len(marked.intersection(read)) > 0.7 * len(marked)


def test_a_decision_cites_the_turn_that_takes_it(minutes):
    minutes.draft = "The group settled on plastic."
    minutes.labels = {minutes.draft: "decided"}
    (decision,) = Summarizer.load()((CASES / "kettle.txt").read_text()).sections["decisions"]
    assert (decision.turns, decision.times) == ((1, 3), ("09:01", "09:04"))
