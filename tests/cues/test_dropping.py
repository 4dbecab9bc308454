import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.cues import CUES, CueOptions
from fairseq_negsum.cues.ending_drop import EndingDrop
from fairseq_negsum.readers.records import read_dialogues
from fairseq_negsum.text.turns import Dialogue, Turn
from tests.support.cues import negative


def test_noun_drop_removes_nouns_entities_and_speakers():
    chat = "Maria: We fly to Lisbon tomorrow with three suitcases.\nJon: London\nMaria: It is so exciting!"
    assert negative("noun-drop", chat) == "We fly to with .\nIt is so exciting!"
    assert negative("noun-drop", chat, keep_speakers=True) == "Maria: We fly to with .\nJon:\nMaria: It is so exciting!"


@pytest.mark.parametrize(
    ("turn", "salient"),
    [
        ("Ann: BUY, TICKETS now", True),
        ("Ann: to Zürich 2 go", True),
        ("Ann: buy ticket", False),  # Not stemmed.
        ("Ann: will do", False),  # The label is no part of the text.
        ("Ann: tickets", False),
    ],
)
def test_a_turn_is_salient_when_it_shares_a_bigram(turn, salient):
    result = negative("salient-drop", f"{turn}\nBob: fine", "Ann will buy tickets to Zürich.")
    assert result == ("Bob: fine" if salient else None)


def test_an_empty_or_unchanged_negative_is_useless():
    assert negative("salient-drop", "Ann: buy tickets\nBob:", "buy tickets") is None
    assert negative("noun-drop", "Ann: London") is None
    assert negative("noun-drop", "Ann: It is so exciting!", keep_speakers=True) is None


texts = st.lists(st.sampled_from(["the", "dog", "runs", "Paris", "5pm", "don't", ":)", "a-b"]), max_size=6).map(
    " ".join
)


@pytest.mark.parametrize("name", ["noun-drop", "salient-drop"])
@given(st.lists(st.builds(Turn, st.sampled_from(["Ann", ""]), texts), max_size=4), texts)
def test_a_cue_only_removes(name, turns, summary):
    (edit,) = CUES[name](CueOptions()).edit([Dialogue("0", tuple(turns), summary)])
    for turn, edited in zip(turns, edit, strict=True):
        remaining = iter(str(turn))
        assert edited is None or all(character in remaining for character in str(edited))


def test_the_command_marks_what_goes(negsum, monkeypatch):
    def run(*flags):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Ann: I bought a big house.\nBob: Really?")))
        return negsum("negatives -", *flags)

    assert run().ok().output == "# 0\n[-Ann:-] I bought a big [-house-].\n[-Bob:-] Really?\n\n"
    assert "needs summaries" in run("--cue salient-drop").error()
    assert "(no negative: the cue changes nothing)" in run("--cue salient-drop --summary Hm.").ok().output
    assert json.loads(run("--json --cue salient-drop --summary 'Ann bought a house.'").ok().output) == {
        "id": "0",
        "turns": [{"speaker": "Ann", "text": "I bought a big house."}, {"speaker": "Bob", "text": "Really?"}],
        "negative": [{"speaker": "Bob", "text": "Really?"}],
    }
    assert json.loads(run("--json --cue salient-drop --summary Hm.").ok().output)["negative"] is None


def test_a_turn_beyond_spacys_limit_is_named():
    with pytest.raises(NegsumError, match="dialogue 0: a turn is longer"):
        negative("noun-drop", "Ann: " + "so " * 400_000)


def test_the_papers_figure_1(samsum):
    dialogue = next(d for d in read_dialogues(str(samsum / "test.json")) if d.id == "13818716")
    (edit,) = CUES["salient-drop"](CueOptions()).edit([dialogue])
    removed = [turn.text for turn, edited in zip(dialogue.turns, edit, strict=True) if edited is None]
    assert len(removed) == 3
    assert all(word in text for word, text in zip(["Sweden", "Stockholm", "Vasa"], removed, strict=True))


def test_useless_negatives_in_samsum(samsum):
    dialogues = [d for d in read_dialogues(str(samsum / "train.json")) if not d.is_empty]
    edits = CUES["salient-drop"](CueOptions()).edit(dialogues)
    assert len(dialogues) == 14_731
    assert (sum(all(edit) for edit in edits), sum(not any(edit) for edit in edits)) == (1856, 34)


def test_ending_drop_looks_past_the_goodbyes():
    said = ("The old router died overnight.", "An engineer visits Thursday.", "Cancel that visit, it works.", "Ok.")
    turns = tuple(Turn("AB"[n % 2], text) for n, text in enumerate(said))
    assert EndingDrop(CueOptions()).edit([Dialogue("", turns)]) == [[*turns[:2], None, None]]
