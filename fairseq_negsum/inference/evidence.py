"""What a written summary's sentences become unlikely without."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from tqdm import tqdm

from fairseq_negsum.checking.details import Details
from fairseq_negsum.inference.engine import Explanation
from fairseq_negsum.text.transcript import Transcript
from fairseq_negsum.text.turns import Span, Turn, source_text
from fairseq_negsum.writers.parts import Part
from fairseq_negsum.writers.writer import Prompt, Writer


@dataclass(frozen=True)
class Sentence:
    text: str
    falls: list[float | None]
    """For each turn that was tried, by how many nats the sentence's log-likelihood falls when it is dropped."""
    unsupported: list[Span]
    """Names, numbers and dates in it that the source does not hold."""


@dataclass(frozen=True)
class PartEvidence:
    turns: list[Turn]
    sentences: list[Sentence]


@dataclass(frozen=True)
class Written(Explanation):
    parts: list[PartEvidence]


def part_evidence(writer: Writer, part: Part, answers: Mapping[Prompt, Sequence[str]]) -> PartEvidence:
    """`answers` holds the sentences that were written under each prompt."""
    found: list[tuple[str, Mapping[int, float]]] = []
    numbers = range(len(part.turns))
    for prompt, own in answers.items():
        spelled = list(map(part.spelling.summary, own))
        found += zip(own, falls(writer, prompt, part.source, numbers, spelled) if own else (), strict=True)
    return with_falls(part.turns, found)


def falls(
    writer: Writer, prompt: Prompt, source: Callable[[int | None], str], tried: Sequence[int], sentences: Sequence[str]
) -> list[dict[int, float]]:
    """The dialogue paper's idea at inference: a summary should be unlikely without the turns that it tells of."""
    prompts = [replace(prompt, source=source(without), start="") for without in (*tried, None)]
    scored = writer.scores(prompts, sentences)
    totals = dict(tqdm(scored, "dropping turns", len(prompts), leave=False, unit=" turns", delay=2).__iter__())
    return [
        {turn: whole - totals[number][place] for number, turn in enumerate(tried)}
        for place, whole in enumerate(totals[len(tried)])
    ]


def with_falls(turns: Sequence[Turn], found: Sequence[tuple[str, Mapping[int, float]]]) -> PartEvidence:
    details, numbers = Details(source_text(turns)), range(len(turns))
    sentences = [Sentence(text, list(map(own.get, numbers)), details.missing(text)) for text, own in found]
    return PartEvidence(list(turns), sentences)


@dataclass(frozen=True)
class Shown(Explanation):
    """A summary that cites its turns itself, as minutes and answers do."""

    text: str
    transcript: Transcript | None
