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
_OF_A_SHORT_ONE = (
    "This is a meeting. Write its minutes in full sentences, one for each thing, in at most {} words. Say what they "
    'settled on in the end, what problems there are, and who will do what. Use "will" for what is still to come. '
    "Give dates and numbers exactly. What was only proposed has not been decided. Leave out small talk."
)
_KINDS = {"decided": "decisions", "task": "actions", "problem": "problems", "opinion": "views", "talk": "talk"}
_EXAMPLES = {
    "The team agreed to move the fair to 3 May.": "decided",
    "The team discussed the budget and the venue.": "talk",
    "Omar suggested renting a van.": "opinion",
    "Nina will send the contract by Friday.": "task",
    "Lea thanked everyone and moved to the next slide.": "talk",
    "The printer has failed twice, which delays the flyers.": "problem",
    "They will not serve alcohol.": "decided",
    "Last year's fair had 900 visitors.": "opinion",
    "Next steps include discussing it further.": "talk",
    "Tickets will cost 8 euros.": "decided",
    "Jo asked whether the hall has parking.": "talk",
    "All stall owners are to confirm their places this week.": "task",
    "Raj thinks that the hall is too small, and prefers the park.": "opinion",
    "They agreed that it makes sense.": "talk",
    "Omar will share his screen and show the figures.": "talk",
    "The group chose the blue poster.": "decided",
    "Nina has printed the tickets.": "opinion",
    "Jo tries the projector, but it stays dark.": "talk",
    "Sunday's rehearsal was called off.": "decided",
    "The stage is to be built on Thursday.": "decided",
}
_SORTING = (
    "Label each sentence from meeting notes as one of: talk (only says what was discussed, asked or presented), "
    "opinion (a proposal, a view or a finding), problem (something is broken or late), task (a person will do a job), "
    "decided (the group settled it).\n\n"
    + "".join(f"Sentence: {sentence}\nLabel: {label}\n\n" for sentence, label in _EXAMPLES.items())
    + "{text}Sentence: "
)
BAR, _LEAST_SHARE = -0.7, 0.3  # The belief that a note needs, and the share of its words that its turns must hold.
_TOO_READY = {"talk": 2.0}  # By so many nats.


@dataclass(frozen=True)
class Note:
    text: str
    chances: dict[str, float]
    """Of each kind: the sections, `views` and `talk`."""
    evidence: Sequence[Line]
    share: float
    """Of its words of substance, those that its evidence holds."""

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
        for text, chances in zip(believed, kinds(believed, writer), strict=True):
            yield Note(text, chances, *borne_out[text])


def kinds(said: Sequence[str], writer: Writer) -> Iterator[dict[str, float]]:
    """By the note's own words. Asked about the meeting, a model finds decisions where there are none."""
    prompts = [Prompt(_SORTING, subject=own, start="Label:") for own in said]
    for nats in writer.weigh(prompts, [f" {word}" for word in _KINDS]):
        odds = np.exp(np.subtract(nats, max(nats)) - [_TOO_READY.get(word, 0) for word in _KINDS])
        yield dict(zip(_KINDS.values(), map(float, odds / odds.sum()), strict=True))
