"""From a meeting's notes to its decisions, actions and problems, and to its overview."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from fairseq_negsum.checking.passages import terms
from fairseq_negsum.checking.searching import meanings
from fairseq_negsum.inference.minutes.notes import Note
from fairseq_negsum.inference.minutes.substance import ENOUGH
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.records import SECTIONS
from fairseq_negsum.writers.writer import Prompt, Writer

_SURE = 0.6  # The writer's chance of an item's kind.
_POSSIBLE, _LIKELY = 0.02, 0.1  # The graph's, for the best of its turns.
_BORNE_OUT = 0.5  # The share of its words of substance that those hold.
_SOON = 20  # Lines.
_ONE_MATTER = 0.5  # The cosine of two notes' meanings.
_BAR = -3.5  # Its log-odds that one replaces the other. It is slow to say Yes.
_REPLACES = (
    "{text}Here are two notes from one meeting. Are they about the same question, so that the later one repeats, "
    "changes or cancels the earlier one? Answer Yes or No.\n"
)


def items(notes: Sequence[Note], chances: Mapping[str, Mapping[Line, float]] | None) -> list[Note]:
    """An empty section is better than a wrong one. So the graph's `chances` must agree, where it has a say.

    It knows a job for afterwards from one that is done on the spot, as a note's words do not.
    """

    def is_listed(note: Note) -> bool:
        by_graph = max(chances[note.kind][line] for line in note.evidence) if chances else _LIKELY
        is_clear = note.chances[note.kind] >= (_SURE / 2 if chances and by_graph > _LIKELY else _SURE)
        return is_clear and by_graph >= _POSSIBLE and note.share >= _BORNE_OUT and note.substance >= ENOUGH

    return [note for note in notes if note.kind in SECTIONS and is_listed(note)]


def standing(notes: Sequence[Note], writer: Writer) -> list[Note]:
    """Without the decisions and tasks that a later one replaces. Unlike ones need no asking."""
    settled = [note for note in notes if note.kind in ("decisions", "actions") and note.substance >= ENOUGH]
    if len(settled) < 2:
        return list(notes)
    vectors = meanings([note.text for note in settled])
    likeness = np.triu(vectors @ vectors.T, 1)
    pairs = [
        (note, settled[row.argmax()]) for note, row in zip(settled, likeness, strict=True) if row.max() >= _ONE_MATTER
    ]
    asked = [Prompt(_REPLACES, subject=f"Earlier: {earlier.text}\nLater: {later.text}") for earlier, later in pairs]
    answers = zip(pairs, writer.weigh(asked, ("Yes", "No")), strict=True)
    replaced = [earlier for (earlier, _), (yes, no) in answers if yes - no >= _BAR]
    return [note for note in notes if note not in replaced]


def cited(note: Note, lines: Sequence[Line]) -> list[Line]:
    """A decision is proposed and then taken in much the same words, and only the later turn shows that it was."""
    if note.kind != "decisions":
        return list(note.evidence)
    matter, after = terms(note.text), lines.index(note.evidence[-1]) + 1
    most = max(len(matter & terms(line.text)) for line in note.evidence)
    again = [line for line in lines[after : after + _SOON] if len(matter & terms(line.text)) >= most]
    return [*note.evidence, *again[-1:]]


def overview(notes: Sequence[Note], listed: Sequence[Note], worth: Mapping[Line, float], words: int) -> list[Note]:
    """What else is worth most for its length, and then how things ended, which a small limit keeps first."""

    def value(note: Note) -> float:
        by_graph = max(worth[line] for line in note.evidence)
        has_a_figure = any(map(str.isdecimal, note.text))
        return by_graph * (1.5 - note.chances["talk"]) * (1 + has_a_figure) / math.sqrt(len(note.text.split()))

    rest, taken = [note for note in notes if note not in listed], list[Note]()
    for note in (*sorted(listed, key=value, reverse=True), *sorted(rest, key=value, reverse=True)):
        if (size := len(note.text.split())) <= words:
            taken.append(note)
            words -= size
    return [note for note in (*rest, *listed) if note in taken]
