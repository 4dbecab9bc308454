"""References, sources and systems' summaries from their files, all in the order of the first file of references."""

import glob
import logging
import reprlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from rapidfuzz.distance import LCSseq

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.terminal import visible
from fairseq_negsum.evaluation.summary_files import Summaries, in_order_of, of_sources, read_hypotheses, read_references
from fairseq_negsum.readers.fields import Fields
from fairseq_negsum.readers.records import read_records
from fairseq_negsum.text.records import Record
from fairseq_negsum.text.turns import source_text
from fairseq_negsum.text.words import WORD

logger = logging.getLogger(__name__)


class PairedFiles:
    def __init__(
        self, references: Sequence[str], sources: str | None, fields: Fields, field: str | None, limit: int | None
    ) -> None:
        """`field` is that of the systems' summaries."""
        self._sources, self._fields, self._field, self._limit = sources, fields, field, limit
        self._first, *others = (read_references(path, fields) for path in references)
        columns = [self._first.alternatives, *(in_order_of(self._first, other, other.alternatives) for other in others)]
        lists = [[text for own in row for text in own if text.strip()] or [""] for row in zip(*columns, strict=True)]
        _warn_of_empty(self._first.file, [own[0] for own in lists])
        self.references, self.ids = lists[:limit], (self._first.ids or list(map(str, range(len(lists)))))[:limit]

    def hypotheses(self, path: str) -> list[str]:
        summaries = read_hypotheses(path, self._field, self._fields)
        _warn_of_empty(summaries.file, summaries.texts)
        texts = in_order_of(self._first, summaries, summaries.texts)
        self._require_own(summaries)
        if texts == self._first.texts:
            logger.warning("%s: every summary equals its reference. Is --hypothesis-field needed?", summaries.file)
        return texts[: self._limit]

    def _require_own(self, summaries: Summaries) -> None:
        """Where a system's file repeats an example's reference or source, one of the two must be this example's."""
        echoes = in_order_of(self._first, summaries, summaries.echoes or [])
        for number, (echo, references) in enumerate(zip(echoes, self.references, strict=False)):
            if echo.reference is not None and any(_agree(echo.reference, own) for own in references):
                continue
            sources = self.sources if echo.source is not None else None
            if (echo.reference is None and sources is None) or (sources and _agree(echo.source or "", sources[number])):
                continue
            what, text = ("source", echo.source) if echo.reference is None else ("reference", echo.reference)
            raise NegsumError(
                f"{summaries.file}: its {what} for example {self.ids[number]}, {reprlib.repr(text)}, is not that of "
                f"{self._first.file}. Was it decoded from another split, or in another order?"
            )

    def systems(self, named: Sequence[str]) -> dict[str, list[list[str]]]:
        """Each is FILE, NAME=FILE, or several runs as NAME=FILE,FILE or a pattern."""
        parsed = list(map(_system, named))
        repeated = Counter(name for name, _ in parsed)
        names = [paths[0] if repeated[name] > 1 and Path(paths[0]).stem == name else name for name, paths in parsed]
        if len(set(names)) < len(names):
            raise NegsumError(f"two systems are called {Counter(names).most_common(1)[0][0]!r}. Name them: NAME=FILE")
        return {name: list(map(self.hypotheses, paths)) for name, (_, paths) in zip(names, parsed, strict=True)}

    @cached_property
    def records(self) -> list[Record] | None:
        """The sources, where they were given."""
        if self._sources is None:
            return self._first.records and self._first.records[: self._limit]
        records = list(read_records(self._sources, self._fields))
        if len(records) == 1 < len(self._first.texts):
            raise NegsumError(f"{self._sources}: this is one text. For one source a line, give it the suffix .source")
        return in_order_of(self._first, of_sources(self._sources, records), records)[: self._limit]

    @cached_property
    def sources(self) -> list[str] | None:
        return self.records and [source_text(r.turns) if r.kind == "dialogue" else r.text for r in self.records]  # type: ignore[return-value]


def _system(argument: str) -> tuple[str, list[str]]:
    """A file whose name holds `=` or `,` is still a file."""
    name, _, files = ("", "", argument) if Path(argument).exists() or "=" not in argument else argument.partition("=")
    patterns = [files] if Path(files).exists() else files.split(",")
    paths = [path for p in patterns for path in ([p] if Path(p).exists() else sorted(glob.glob(p)) or [p])]  # noqa: PTH207
    return name or Path(paths[0]).stem, paths


def _agree(first: str, second: str) -> bool:
    """But for case, punctuation, a few characters that a vocabulary lacks, and a cut."""
    shorter, longer = sorted(("".join(WORD.findall(visible(text).lower())) for text in (first, second)), key=len)
    return LCSseq.similarity(shorter, longer) >= 0.9 * len(shorter)


def _warn_of_empty(file: str, texts: list[str]) -> None:
    if numbers := [number for number, text in enumerate(texts, 1) if not text.strip()]:
        logger.warning(
            "%s: %d of %d summaries empty, scoring 0 (first: number %d)", file, len(numbers), len(texts), numbers[0]
        )
