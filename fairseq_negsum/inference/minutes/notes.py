"""The writer's notes on each stretch of a meeting, sorted by what they report, and verified against that stretch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from fairseq_negsum.base.batching import even_runs
from fairseq_negsum.checking.asking import beliefs
from fairseq_negsum.checking.passages import Passages, terms
from fairseq_negsum.inference.revising import Reviser
from fairseq_negsum.text.language import LANGUAGES
from fairseq_negsum.text.lines import Line
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.reading import about
from fairseq_negsum.writers.writer import Prompt, Writer

_STRETCH = 650  # Words.
_REQUEST = (
    "This is one part of a meeting. Summarize it for someone who missed it, in full sentences, in at most {} words. "
    "Say what they settled on, and what anyone will do next. Name the thing each time, with its dates and numbers. "
    "What was only proposed has not been decided. Leave out the agenda, small talk and who asked what."
)
KINDS = {"Decision": "decisions", "Task": "actions", "Problem": "problems", "Fact": "facts", "Empty": "empty"}
_SORTING = """Sort a note from a meeting into one kind.
Decision: the group settled what will or will not be. Task: someone will do a job after the meeting.
Problem: something is broken, late or in the way. Fact: a proposal, a view or a finding that is worth knowing.
Empty: it tells only of the talk itself, or names no matter.

The team agreed to move the fair to 3 May. -> Decision
The team discussed the budget and the venue. -> Empty
Omar suggested renting a van. -> Fact
Nina will send the contract by Friday. -> Task
Lea thanked everyone and moved to the next slide. -> Empty
The printer has failed twice, which delays the flyers. -> Problem
They will not serve alcohol. -> Decision
Last year's fair had 900 visitors. -> Fact
Next steps include discussing it further. -> Empty
Tickets will cost 8 euros. -> Decision
Jo asked whether the hall has parking. -> Empty
All stall owners are to confirm their places this week. -> Task
Raj thinks that the hall is too small, and prefers the park. -> Fact
No objections were raised. -> Empty
{text}
Answer with the kind alone.
"""
_BORNE_OUT = 0.5  # The share of a note's words of substance that its turns must hold.


@dataclass(frozen=True)
class Note:
    text: str
    chances: dict[str, float]
    """Of each kind."""
    belief: float
    evidence: Sequence[Line]
    share: float


def notes(lines: Sequence[Line], reviser: Reviser, writer: Writer) -> Iterator[Note]:
    """In the meeting's order."""
    reading, most = reviser.reading, min(_STRETCH, writer.room(about("", _REQUEST)) // 2)
    stretches, language = even_runs(lines, lambda line: line.words + 1, most), reading.language
    request = _REQUEST.format(max(min(sum(line.words for line in lines) // 20 * 10, 70), 20))
    request += f" Write in {LANGUAGES[language]}." if language in LANGUAGES.keys() - {"en"} else ""
    prompts = [about(reading.text(own), request, "The" * (language == "en"), is_grounded=True) for own in stretches]
    replies = tqdm(writer.write(prompts, Options()), "taking notes", len(prompts), leave=False, unit=" parts", delay=2)
    for (reply, *_), prompt, stretch in zip(replies, prompts, stretches, strict=True):
        said, passages = [own for own in reviser.draft(reply) if not reviser.details.missing(own)], Passages(stretch)
        sorting = writer.weigh([Prompt(_SORTING, subject=f"{own} ->") for own in said], list(KINDS))
        chances = [dict(zip(KINDS.values(), _shares(own), strict=True)) for own in sorting]
        for text, own, belief in zip(said, chances, beliefs(writer, prompt.source, said), strict=True):
            evidence, matter = passages.evidence(text), reviser.substance(text)
            yield Note(text, own, belief, evidence, len(matter & terms(reading.text(evidence))) / max(len(matter), 1))


def _shares(nats: Sequence[float]) -> list[float]:
    odds = np.exp(np.subtract(nats, max(nats)))
    return list(map(float, odds / odds.sum()))
