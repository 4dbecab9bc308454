"""What every kind of model does, and what it gives."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from typing import Any, Protocol

from fairseq_negsum.base.batching import runs
from fairseq_negsum.base.errors import ModelError, NegsumError, first_line
from fairseq_negsum.checking.results import Check
from fairseq_negsum.text.records import Failure, Kind, Record
from fairseq_negsum.writers.options import Options


@dataclass(frozen=True, kw_only=True)
class Cited:
    text: str
    evidence: tuple[tuple[int, int], ...]
    """Where it was said: [start, end) in characters."""
    turns: tuple[int, ...]
    """The numbers of those turns, from 0."""
    times: tuple[str, ...]
    """When its evidence was said, where the file has times."""

    @property
    def place(self) -> str:
        """For people, who count turns from 1."""
        listed = ", ".join(f"{a + 1}–{b + 1}" if b > a else str(a + 1) for a, b in runs(self.turns))
        turns = f"turn{'s' * (len(self.turns) > 1)} {listed}"
        return f"{self.times[0]}, {turns}" if self.times else turns

    def __str__(self) -> str:
        return f"{self.text} ({self.place})" if self.turns else self.text


@dataclass(frozen=True, kw_only=True)
class Item(Cited):
    """A decision, an action or a problem in a meeting's minutes."""

    owner: str | None
    """Of an action, where the meeting names one."""


@dataclass(frozen=True, kw_only=True)
class Statement(Cited):
    """A written summary's sentence, with the turns that it rests on."""

    quotes: tuple[str, ...]
    """The words of each piece of evidence, after its speaker's name."""


@dataclass(frozen=True, kw_only=True)
class Summary:
    summary: str
    """On one line."""
    kind: Kind
    """What the input was taken for."""
    spans: tuple[tuple[int, int], ...] | None = None
    """For an extract, where its pieces stand in the input: [start, end) in characters."""
    sections: Mapping[str, tuple[Item, ...]] | None = field(default=None, hash=False)
    """For minutes, those of `decisions`, `actions` and `problems` that the meeting has."""
    statements: tuple[Statement, ...] | None = None
    """For a ready model's written summary, its sentences."""
    evidence: tuple[tuple[int, int], ...] | None = None
    """For an answer, all that it rests on. It is empty where the source does not say."""
    check: Check | None = None
    """Where it was asked for."""

    def __str__(self) -> str:
        return self.summary

    def to_dict(self) -> dict[str, Any]:
        """As `negsum summarize --json` prints it, but for the input's `id` and `text`."""
        found = {key: value for key, value in asdict(self).items() if value is not None and key != "kind"}
        check = found.pop("check", {})
        return dict(json.loads(json.dumps(found | check)))


@dataclass(frozen=True)
class Explanation:
    """Each kind of model adds its own evidence."""

    summary: Summary
    writer: str | None = field(default=None, kw_only=True)
    """`chat` or `chat-small`, where that one's model wrote the summary."""


class Engine(Protocol):
    name: str
    options: tuple[str, ...]
    """The fields of `Options` that apply to it."""
    inputs_at_once: int

    def summarize(self, records: Sequence[Record], options: Options) -> Iterable[Summary]: ...

    def explain(self, record: Record, options: Options) -> Explanation: ...


def attempt(engine: Engine, items: Sequence[Record | Failure], options: Options) -> Iterator[Summary | NegsumError]:
    """Each input's summary, or why it has none. Where a batch fails, its next input is tried alone, and
    the others in two halves.
    """
    records, done = [item for item in items if isinstance(item, Record)], 0
    try:
        summaries = iter(engine.summarize(records, options))
        for item in items:
            yield item.error if isinstance(item, Failure) else next(summaries)
            done += 1
    except ModelError:
        raise
    except (NegsumError, RuntimeError, MemoryError) as error:
        if len(items) == 1:
            yield error if isinstance(error, NegsumError) else NegsumError(f"{records[0].place}: {first_line(error)}")
        else:
            cuts = sorted({done, done + 1, (done + 1 + len(items)) // 2, len(items)})
            yield from (own for start, end in pairwise(cuts) for own in attempt(engine, items[start:end], options))
