"""The cues that the paper does not have, and a user's own."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairseq_negsum import Cue, Dialogue, NegsumError, Turn, register_cue
from fairseq_negsum.cues import CUES, CueOptions
from fairseq_negsum.cues.base import edits
from tests.support import tiny
from tests.support.commands import ROOT, shell
from tests.support.cues import negative
from tests.support.training import Setup


@pytest.mark.parametrize(
    ("first", "second", "summary", "named"),
    [
        ("Ann", "Bob", "Ann's late.", True),
        ("Ann Lee", "Bob Lee", "Bob is late.", True),
        ("ANN", "BOB", "Ann is late.", True),
        ("#Person1#", "#Person2#", "#Person2# is late.", True),
        ("Speaker 1", "Speaker 2", "Speaker 2 is late.", True),
        ("Speaker 1", "Speaker 2", "A Speaker is 2 hours late.", False),
        ("Ann", "Bob", "Annabel is late.", False),
        ("Will", "Bob", "They will be late.", False),
        ("Ann", "Ann", "Ann is late.", False),
    ],
)
def test_speaker_swap_needs_two_speakers_and_a_name_in_the_summary(first, second, summary, named):
    found = negative("speaker-swap", f"{first}: Hi Bob\n{second}: Late!", summary)
    assert found == (f"{second}: Hi Bob\n{first}: Late!" if named else None)


@given(st.lists(st.sampled_from(["", "Ann", "Bob", "Cy", "Di"]), min_size=1, max_size=9), st.integers(0, 9))
def test_speaker_swap_moves_every_speaker_and_no_text(labels, seed):
    turns = tuple(Turn(label, str(number)) for number, label in enumerate(["Ann", "Bob", *labels]))
    (edit,) = edits(CUES["speaker-swap"](CueOptions(seed=seed)), [Dialogue("0", turns, "Ann")])
    pairs = {(before.speaker, after.speaker) for before, after in zip(turns, edit, strict=True)}
    assert [turn.text for turn in edit] == [turn.text for turn in turns]
    assert sorted(old for old, _ in pairs) == sorted(new for _, new in pairs) == sorted({"Ann", "Bob", *labels})
    assert all((old == new) == (old == "") for old, new in pairs)


@pytest.mark.parametrize("seed", range(8))
def test_detail_swap_replaces_what_the_summary_uses_by_its_kind(seed):
    chat = (
        "Will: Will you fly to New York on monday at 7:30pm? I may, with three bags and 40 euros <3\n"
        "Maria: Yes Will, 3 bags, on the 21st of May\nTom: gr8"
    )
    summary = "Will and Maria fly to New York on Monday, May 21, at 7:30 with 3 bags."
    found = re.fullmatch(
        r"(?P<will>\w+): Will you fly to (?P<place>[A-Z]\w+) on (?P<day>[a-z]+day) at (?P<hour>\d\d?):30pm\? "
        r"I may, with (?P<count>[a-z]+) bags and 40 euros <3\n"
        r"(?P<maria>\w+): Yes (?P=will), (?P<digits>\d+) bags, on the (22nd|23rd) of (?P<month>[A-Z]\w+)\nTom: gr8",
        negative("detail-swap", chat, summary, seed=seed),
    )
    assert not set(found.groups()) & {"Will", "Maria", "Tom", "monday", "May"}
    assert found["hour"] != "7" and found["digits"] != "3"
    numbers = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
    assert numbers.index(found["count"]) + 2 == int(found["digits"]) and int(found["hour"]) <= 12
    assert found["will"] != found["maria"]


def test_a_summary_without_details_has_no_detail_swap():
    assert negative("detail-swap", "Ann: It rains at 5.", "It will rain.") is None


def test_salient_edu_drop_takes_only_the_salient_clause():
    chat = "Ann: I will stay at home because my car broke down.\nBob: Your car broke down?\nBob: Oh no"
    assert negative("salient-edu-drop", chat, "Ann's car broke down.") == "Ann: I will stay at home\nBob: Oh no"
    assert negative("salient-edu-drop", chat, "Nothing shared.") is None


@pytest.mark.parametrize("name", ["speaker-swap", "detail-swap", "salient-edu-drop"])
def test_a_negative_depends_on_the_seed_and_not_on_its_neighbours(name):
    chats = [
        Dialogue(
            str(n), (Turn(a, f"I bring {n} cakes, if I can."), Turn(b, "Good"), Turn(c, "Hm")), f"{a} has {n} cakes."
        )
        for n, (a, b, c) in enumerate(zip(tiny.NAMES * 2, tiny.NAMES[1:] * 2, tiny.NAMES[2:] * 2, strict=False))
    ]
    cue = CUES[name](CueOptions())
    together = edits(cue, chats)
    assert together == [edits(cue, [chat])[0] for chat in chats] == edits(cue, chats[::-1])[::-1]
    assert all(tuple(edit) != chat.turns for chat, edit in zip(chats, together, strict=True))
    assert (edits(CUES[name](CueOptions(seed=2)), chats) != together) == name.endswith("swap")


_ODD = [
    "Ann",
    "May",
    "0",
    "007",
    "29",
    "100",
    "2024",
    "1,000.5",
    "9" * 30,
    "12th",
    "İstanbul",
    "٣",
    "²",
    "New York",
    ".",
]
odd_texts = st.lists(st.sampled_from(_ODD) | st.text(max_size=3), max_size=6).map(" ".join)


@settings(max_examples=40)
@given(odd_texts, odd_texts, odd_texts)
def test_odd_texts_break_no_cue(speaker, text, summary):
    for cue in CUES.values():
        (edit,) = edits(cue(CueOptions()), [Dialogue("0", (Turn(speaker, text), Turn("Bo", summary)), summary)])
        assert len(edit) == 2


def test_the_command_marks_what_is_replaced(negsum, tmp_path):
    (chat := tmp_path / "chat.txt").write_text("Ann: See you at 5!\nBob: Fine")
    shown = negsum("negatives", chat, "--cue speaker-swap --summary 'Ann comes.'").ok().output
    assert "[-Ann-]{+Bob+}: See you at 5!\n[-Bob-]{+Ann+}: Fine\n" in shown
    shown = negsum("negatives", chat, "--cue detail-swap --summary 'They meet at 5.'").ok().output
    assert re.search(r"Ann: See you at \[-5-\]\{\+\d+\+\}!\nBob: Fine\n", shown)
    assert "is not a cue" in negsum("negatives", chat, "--cue verb-drop").error()


def test_the_cue_in_the_docs_is_prepared_by_workers_and_trained_on_without_its_module(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/negative-cues.md").read_text(), re.DOTALL)
    (module := tmp_path / "my_cues.py").write_text(code + "    needs_spacy = True\n")
    chats = tiny.write_json(tmp_path / "chats.json", tiny.errands(300, 0))
    flags = ("--limit-valid 4 --sentencepiece 160 --workers 2 --cues question-drop --cue-module", module)
    shell(
        "negsum prepare dialogues --keep-overlap --train", chats, "--valid", chats, *flags, "--out", tmp_path / "data"
    ).ok()
    setup = Setup(tmp_path / "data", "--cues question-drop")
    asks = ["?" in record["dialogue"] for record in json.loads(chats.read_text())]
    assert [setup.dataset[index].negatives[0] is not None for index in range(300)] == asks
    assert "question-drop" not in CUES and setup.step(range(8))["ul_loss"] > 0


def test_faulty_cues_are_named(negsum, tmp_path):
    class Short(Cue):
        name = "noun-drop"

        def edit(self, dialogues):
            return [[] for _ in dialogues]

    with pytest.raises(NegsumError, match="named noun-drop already"):
        register_cue(Short)
    with pytest.raises(NegsumError, match="dialogue 7: the cue noun-drop must give a Turn or None"):
        edits(Short(CueOptions()), [Dialogue("7", (Turn("Ann", "Hi"),))])
    for Short.name in ("source", "../x"):
        with pytest.raises(NegsumError, match="lower-case letters"):
            register_cue(Short)
    for name, code, message in (
        ("absent.py", None, "no such file"),
        ("no_cue.py", "", "no class marked"),
        ("bad_syntax.py", "class", "bad_syntax.py, line 1"),
        ("json.py", "", "Rename the file"),
    ):
        if code is not None:
            (tmp_path / name).write_text(code)
        assert message in negsum("negatives - --cue-module", tmp_path / name).error()


def test_a_cue_draws_a_new_number_at_each_call_and_the_same_ones_in_each_run():
    class Draws(Cue):
        name = "draws"

        def edit(self, dialogues):
            return [[Turn("", str(self.random(d).random())) for _ in d.turns] for d in dialogues]

    cue, dialogue = Draws(CueOptions()), Dialogue("0", (Turn("Al", "hi"),) * 5)
    first, again = edits(cue, [dialogue, dialogue])
    assert len(set(first)) == 5 and [first] == [again] == edits(cue, [dialogue])
