"""Asks the chat model about a few lines, and keeps an answer only if the checker finds that they support it."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.checking.checker import Checker
from fairseq_negsum.checking.results import THRESHOLD
from fairseq_negsum.inference.abstractive import Question
from fairseq_negsum.inference.length import Draft, Fragment
from fairseq_negsum.inference.ready import Ready
from fairseq_negsum.text.lines import Line, as_turns
from fairseq_negsum.text.model_tokens import TEXT
from fairseq_negsum.text.records import Record
from fairseq_negsum.text.sentences import ends_a_sentence
from fairseq_negsum.text.turns import Turn, source_text
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.parts import Part
from fairseq_negsum.writers.spelling import Spelling

_MODEL = "chat"
LONGEST_QUOTE = 30


@dataclass(frozen=True)
class Asked:
    lines: Sequence[Line]
    question: str
    start: str = ""
    name: str = ""
    """It stands for `{name}` in the question and the answer's start, and need not speak in these lines."""


def quoted(line: Line) -> str:
    text = line.text if ends_a_sentence(line.text) else f"{line.text.rstrip(',;:')}."
    return f'{line.speaker} said: "{text}"' if line.speaker else text


class Writer:
    def __init__(self, hardware: Hardware) -> None:
        self._chat, self._checker = Ready(_MODEL, hardware), Checker(_MODEL, hardware)

    def answers(self, asked: Sequence[Asked], beam: int = 1) -> list[Draft]:
        """Each one's whole sentences."""
        options = Options(beam=beam, max_len=60, no_repeat_ngram_size=6)
        beams = self._chat.answers(list(map(self._spelled, asked)), options)
        return [
            [text if ends_a_sentence(text) else f"{text}." for text in own[0] if not isinstance(text, Fragment)]
            for own in beams
        ]

    def supports(self, lines: Sequence[Line], sentence: str, least: float = THRESHOLD) -> bool:
        turns = tuple(as_turns(lines))
        return self._checker(Record("", "", source_text(turns), None, "dialogue", turns), sentence).score >= least

    def _spelled(self, asked: Asked) -> tuple[Part, Question]:
        turns, named = as_turns(asked.lines), Turn(asked.name, "")
        spelling = Spelling([*turns, named], self._chat.model.can_spell, name_speakers=True)
        name = spelling.turn(named).speaker.replace(TEXT, "text")
        question, start = (text.replace("{name}", name) for text in (asked.question, asked.start))
        return Part("dialogue", turns, spelling), Question(f"Dialogue: {TEXT}\n{question}", start)
