"""The Python interface."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import require_fairseq
from fairseq_negsum.base.workers import chunked, ready_chunks
from fairseq_negsum.checking.results import Check, CheckedSentence
from fairseq_negsum.cues import Cue, register_cue
from fairseq_negsum.evaluation.comparison import Comparison, compare
from fairseq_negsum.evaluation.scoring import score
from fairseq_negsum.inference.checked import Checked
from fairseq_negsum.inference.engine import Engine, Explanation, Item, Summary, attempt
from fairseq_negsum.inference.loading import READY, load_engine
from fairseq_negsum.metrics.examples import plain_summary
from fairseq_negsum.metrics.results import Score, Scores
from fairseq_negsum.readers.fields import Fields
from fairseq_negsum.readers.records import messages_record, text_record
from fairseq_negsum.text.language import warn_if_foreign
from fairseq_negsum.text.records import Failure, Kind, Record
from fairseq_negsum.text.turns import Dialogue, Turn
from fairseq_negsum.writers.options import OptionArguments, Options

if TYPE_CHECKING:
    from fairseq_negsum.checking.checker import Checker

__all__ = [
    "Check", "CheckedSentence", "Comparison", "Cue", "Dialogue", "Item", "NegsumError", "Score", "Scores",
    "Summarizer", "Summary", "Turn", "check", "compare", "register", "register_cue", "score",
]  # fmt: skip

Messages = Sequence[Mapping[str, Any]]
"""One dialogue, as `{"role": ..., "content": ...}` or `{"speaker": ..., "text": ...}` for each turn."""
Input = str | Messages | Record | Failure
"""The last two are what the readers give."""


class CheckArguments(TypedDict, total=False):
    model: str | None
    """`chat`, the default, or `chat-small`."""
    kind: Kind | None
    device: str | None
    threads: int | None


def register() -> None:
    """Register the plugin's tasks, criterions and architecture with fairseq, as `--user-dir` does. Safe to repeat."""
    require_fairseq()
    import fairseq_negsum.tasks.edu_extraction
    import fairseq_negsum.tasks.negcue_summarization  # noqa: F401


class Summarizer:
    """Summarizes texts, as `negsum summarize` does files.

    >>> summarizer = Summarizer.load()
    >>> summarizer(chat, max_words=60).summary
    """

    def __init__(self, _engine: Engine, _check_model: str | None, _hardware: Hardware) -> None:
        """Use `load`."""
        self._engine, self._checked = _engine, Checked(_engine, _check_model, _hardware)

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        device: str | None = None,
        threads: int | None = None,
        fast: bool = False,
        check_model: str | None = None,
    ) -> Summarizer:
        """`model` is a ready model's name, a model folder, a checkpoint or a Hugging Face encoder-decoder's name.

        With None, each input gets the ready model that suits it, which is loaded when it is first needed. Without
        `device`, a GPU is used where one works. `fast` runs an encoder-decoder under CTranslate2, in 8-bit integers.
        `check_model` is the model behind the option `check`.
        """
        name, hardware = None if model is None else os.fspath(model), Hardware(device, threads)
        if (
            name is None
            or name in READY
            or not (Path(name).is_file() or (name.endswith(".pt") and not Path(name).is_dir()))
        ):
            return cls(load_engine(name, hardware, fast), check_model, hardware)
        require_fairseq()
        from fairseq_negsum.prepare.export import Request, export

        with tempfile.TemporaryDirectory() as folder:
            export(Request([Path(name)], fast=fast), Path(folder, "model"))
            return cls(load_engine(str(Path(folder, "model")), hardware, fast), check_model, hardware)

    @overload
    def __call__(self, texts: str | Messages, **options: Unpack[OptionArguments]) -> Summary: ...  # type: ignore[overload-overlap]

    @overload
    def __call__(self, texts: Iterable[Input], **options: Unpack[OptionArguments]) -> list[Summary]: ...

    def __call__(self, texts: Input | Iterable[Input], **options: Unpack[OptionArguments]) -> Summary | list[Summary]:
        """The options are the command's flags, with `_` for `-`. Raises `NegsumError` for an input that fails."""
        summaries = list(self.stream(texts, **options))
        return summaries[0] if _is_one(texts) else summaries

    def stream(self, texts: Input | Iterable[Input], **options: Unpack[OptionArguments]) -> Iterator[Summary]:
        """In order, reading only a batch ahead."""
        settings = self._options(options)
        records = map(_record, _each(texts), count(), repeat(settings.kind))
        chunks = chunked(records, self._engine.inputs_at_once)
        return (summary for chunk in chunks for summary in self._checked.summarize(chunk, settings))

    def attempt(
        self, texts: Input | Iterable[Input], **options: Unpack[OptionArguments]
    ) -> Iterator[Summary | NegsumError]:
        """Like `stream`, but an input that fails gives its error, and a slow source holds back no summary."""
        settings = self._options(options)
        chunks = ready_chunks(map(_item, _each(texts), count(), repeat(settings.kind)), self._engine.inputs_at_once)
        return (result for chunk in chunks for result in attempt(self._checked, chunk, settings))

    def explain(self, text: Input, **options: Unpack[OptionArguments]) -> Explanation:
        """The summary, with what it rests on."""
        return self._checked.explain(_record(text, 0, options.get("kind")), self._options(options))

    def _options(self, given: OptionArguments) -> Options:
        options = Options(**given)
        options.require_among(self._engine.options, self._engine.name)
        return options


@overload
def check(sources: str | Messages | Record, summaries: str | Summary, **options: Unpack[CheckArguments]) -> Check: ...  # type: ignore[overload-overlap]


@overload
def check(
    sources: Iterable[Input], summaries: Iterable[str | Summary], **options: Unpack[CheckArguments]
) -> list[Check]: ...


def check(sources: Any, summaries: Any, **options: Unpack[CheckArguments]) -> Check | list[Check]:
    """Whether a summary follows from its source, or each of a list from its own. The model stays loaded."""
    records = list(map(_record, _each(sources), count(), repeat(options.get("kind"))))
    texts = [summaries] if isinstance(summaries, str | Summary) else list(summaries)
    if isinstance(summaries, Mapping) or not all(isinstance(text, str | Summary) for text in texts):
        raise TypeError("expected a summary, or a list of them, as str or Summary")
    if len(texts) != len(records):
        raise NegsumError(f"there are {len(records):,} sources, but {len(texts):,} summaries")
    kind = Options(kind=options.pop("kind", None)).kind
    checker = _checker(**options)
    checks = [checker(record, plain_summary(str(text)), kind) for record, text in zip(records, texts, strict=True)]
    return checks[0] if _is_one(sources) else checks


@lru_cache(maxsize=1)
def _checker(model: str | None = None, device: str | None = None, threads: int | None = None) -> Checker:
    from fairseq_negsum.checking.checker import Checker

    return Checker(model, Hardware(device, threads))


def _is_one(texts: object) -> bool:
    return isinstance(texts, str | Record) or (
        isinstance(texts, Sequence) and bool(texts) and isinstance(texts[0], Mapping)
    )


def _each(texts: Any) -> Iterable[object]:
    if isinstance(texts, Mapping):
        raise TypeError("expected a text, a list of messages, or a list of those, not a dictionary")
    return [texts] if _is_one(texts) else texts


def _record(text: Any, number: int, kind: Kind | None) -> Record:
    if isinstance(text, Failure):
        raise text.error
    if not _is_one(text):
        raise TypeError(f"text {number} must be a str or a list of messages, not {type(text).__name__}")
    if isinstance(text, str):
        text = text_record(text, number, Fields(kind=kind))
    record = text if isinstance(text, Record) else messages_record(text, number)
    warn_if_foreign(record)
    return record


def _item(text: object, number: int, kind: Kind | None) -> Record | Failure:
    try:
        return _record(text, number, kind)
    except NegsumError as error:
        return Failure(str(number), error)
