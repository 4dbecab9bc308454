"""The Python interface."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Unpack, overload

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import require_fairseq
from fairseq_negsum.base.workers import chunked, ready_chunks
from fairseq_negsum.cues import Cue, register_cue
from fairseq_negsum.inference.engine import Engine, Explanation, Summary, attempt
from fairseq_negsum.inference.loading import load_engine
from fairseq_negsum.inference.options import OptionArguments, Options
from fairseq_negsum.metrics.comparison import Comparison, compare
from fairseq_negsum.metrics.results import Score, Scores
from fairseq_negsum.metrics.scoring import score
from fairseq_negsum.readers.records import text_record
from fairseq_negsum.text.records import Failure, Record
from fairseq_negsum.text.turns import Dialogue, Turn

__all__ = [
    "Comparison", "Cue", "Dialogue", "NegsumError", "Score", "Scores", "Summarizer", "Summary", "Turn", "compare",
    "register", "register_cue", "score",
]  # fmt: skip
Input = str | Record | Failure
"""A text, or what one of the readers gave."""


def register() -> None:
    """Register the plugin's tasks, criterions and architecture with fairseq, as `--user-dir` does. Safe to repeat."""
    require_fairseq()
    import fairseq_negsum.tasks.edu_extraction
    import fairseq_negsum.tasks.negcue_summarization  # noqa: F401


class Summarizer:
    """Summarizes texts, as `negsum summarize` does files.

    >>> summarizer = Summarizer.load()
    >>> summarizer(article, max_words=60).summary
    """

    def __init__(self, _engine: Engine) -> None:
        """Use `load`."""
        self._engine = _engine

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        device: str | None = None,
        threads: int | None = None,
        fast: bool = False,
    ) -> Summarizer:
        """`model` is a model folder, a checkpoint or a Hugging Face BART's name. None is the bundled extractor.

        Without `device`, a GPU is used where one works. `fast` runs a BART under CTranslate2, in 8-bit integers.
        """
        name, hardware = None if model is None else os.fspath(model), Hardware(device, threads)
        if name is None or not (Path(name).is_file() or (name.endswith(".pt") and not Path(name).is_dir())):
            return cls(load_engine(name, hardware, fast))
        require_fairseq()
        from fairseq_negsum.prepare.export import Request, export

        with tempfile.TemporaryDirectory() as folder:
            export(Request([Path(name)], fast=fast), Path(folder, "model"))
            return cls(load_engine(str(Path(folder, "model")), hardware, fast))

    @overload
    def __call__(self, texts: str, **options: Unpack[OptionArguments]) -> Summary: ...  # type: ignore[overload-overlap]

    @overload
    def __call__(self, texts: Iterable[str], **options: Unpack[OptionArguments]) -> list[Summary]: ...

    def __call__(self, texts: str | Iterable[str], **options: Unpack[OptionArguments]) -> Summary | list[Summary]:
        """The options are the command's flags, with `_` for `-`. Raises `NegsumError` for an input that fails."""
        summaries = list(self.stream(texts, **options))
        return summaries[0] if isinstance(texts, str) else summaries

    def stream(self, texts: Iterable[str], **options: Unpack[OptionArguments]) -> Iterator[Summary]:
        """In order, reading only a batch ahead."""
        settings, records = self._options(options), map(_record, [texts] if isinstance(texts, str) else texts, count())
        chunks = chunked(records, self._engine.inputs_at_once)
        return (summary for chunk in chunks for summary in self._engine.summarize(chunk, settings))

    def attempt(self, texts: Iterable[Input], **options: Unpack[OptionArguments]) -> Iterator[Summary | NegsumError]:
        """Like `stream`, but an input that fails gives its error, and a slow source holds back no summary."""
        settings = self._options(options)
        chunks = ready_chunks(
            map(_item, [texts] if isinstance(texts, str) else texts, count()), self._engine.inputs_at_once
        )
        return (result for chunk in chunks for result in attempt(self._engine, chunk, settings))

    def explain(self, text: Input, **options: Unpack[OptionArguments]) -> Explanation:
        """The summary, with what it rests on."""
        return self._engine.explain(_record(text, 0), self._options(options))

    def _options(self, given: OptionArguments) -> Options:
        options = Options(**given)
        options.require_among(self._engine.options, self._engine.name)
        return options


def _record(text: object, number: int) -> Record:
    if isinstance(text, Failure):
        raise text.error
    if not isinstance(text, str | Record):
        raise TypeError(f"text {number} must be a str, not {type(text).__name__}")
    return text_record(text, number) if isinstance(text, str) else text


def _item(text: object, number: int) -> Record | Failure:
    try:
        return _record(text, number)
    except NegsumError as error:
        return Failure(str(number), error)
