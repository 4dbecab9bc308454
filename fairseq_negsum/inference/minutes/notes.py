"""The writer's notes on each stretch of a meeting, sorted by what they report, and verified against that stretch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tqdm import tqdm

from fairseq_negsum.base.batching import even_runs
from fairseq_negsum.checking.asking import beliefs
from fairseq_negsum.checking.passages import Passages, terms
from fairseq_negsum.inference.minutes.sorting import NOTES, kinds
from fairseq_negsum.inference.minutes.substance import ENOUGH
from fairseq_negsum.inference.revising import Reviser
from fairseq_negsum.text.language import LANGUAGES
from fairseq_negsum.text.lines import Line
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.reading import about
from fairseq_negsum.writers.writer import Writer

_STRETCH = 650  # Words.
_REQUEST = (
    "This is one part of a meeting. Summarize it for someone who missed it, in full sentences, in at most {} words. "
    "Say what they settled on, and what anyone will do next. Name the thing each time, with its dates and numbers. "
    "What was only proposed has not been decided. Leave out the agenda, small talk and who asked what."
)
_OF_A_SHORT_ONE = (
    "This is a meeting. Write its minutes in full sentences, one for each thing, in at most {} words. Say what they "
    'settled on in the end, what problems there are, and who will do what. Use "will" for what is still to come. '
    "Give dates and numbers exactly. What was only proposed has not been decided. Leave out small talk."
)
BAR, _LEAST_SHARE = -0.7, 0.3  # The belief that a note needs, and the share of its words that its turns must hold.


@dataclass(frozen=True)
class Note:
    text: str
    chances: dict[str, float]
    """Of each kind: the sections, `views` and `talk`."""
    evidence: Sequence[Line]
    share: float
    """Of its words of substance, those that its evidence holds."""
    is_quoted: bool = False
    substance: float = ENOUGH
    """It is judged only in a long English meeting, where much talk merely sounds like an item."""

    @property
    def kind(self) -> str:
        return max(self.chances, key=self.chances.__getitem__)


def notes(lines: Sequence[Line], reviser: Reviser, writer: Writer) -> Iterator[Note]:
    """In the meeting's order, and only those that are verified."""
    reading, most = reviser.reading, min(_STRETCH, writer.room(about("", _REQUEST)) // 2)
    stretches, language = even_runs(lines, lambda line: line.words + 1, most), reading.language
    request = (_REQUEST if stretches[1:] else _OF_A_SHORT_ONE).format(
        min(sum(line.words for line in lines) // 10 * 10 + 10, 70)
    )
    request += f" Write in {LANGUAGES[language]}." if language in LANGUAGES.keys() - {"en"} else ""
    prompts = [about(reading.text(own), request, "The" * (language == "en"), is_grounded=True) for own in stretches]
    replies = tqdm(writer.write(prompts, Options()), "taking notes", len(prompts), leave=False, unit=" parts", delay=2)
    for (reply, *_), prompt, stretch in zip(replies, prompts, stretches, strict=True):
        passages, borne_out = Passages(stretch), {}
        for text in reviser.draft(reply):
            evidence, matter = passages.evidence(text), reviser.substance(text)
            share = len(matter & terms(reading.text(evidence))) / max(len(matter), 1)
            if share >= _LEAST_SHARE and not reviser.details.missing(text):
                borne_out[text] = evidence, share
        found = zip(borne_out, beliefs(writer, prompt.source, list(borne_out)), strict=True)
        believed = [text for text, belief in found if reviser.margin(text, belief) >= 0]
        for text, chances in zip(believed, kinds(NOTES, believed, writer), strict=True):
            yield Note(text, chances, *borne_out[text])
