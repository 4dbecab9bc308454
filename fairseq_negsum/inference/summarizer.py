"""The Python interface."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, overload

from fairseq_negsum.corpus.records import Record, text_record
from fairseq_negsum.inference.options import OptionArguments, Options
from fairseq_negsum.inference.summary import Summary
from fairseq_negsum.parallel import chunked

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from fairseq_negsum.inference.loading import Engine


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
        cls, model: str | os.PathLike[str] | None = None, *, device: str | None = None, fast: bool = False
    ) -> Summarizer:
        """`model` is a model folder, a checkpoint or a Hugging Face BART's name. None is the bundled extractor.

        Without `device`, a GPU is used where there is one. `fast` runs a BART under CTranslate2, in 8-bit integers.
        """
        from fairseq_negsum.inference.loading import Hardware, load_engine

        return cls(load_engine(None if model is None else os.fspath(model), Hardware(device), fast))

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
        settings = Options(**options)
        settings.require_among(self._engine.options, self._engine.name)
        records = (_record(text, number) for number, text in enumerate([texts] if isinstance(texts, str) else texts))
        chunks = chunked(records, self._engine.inputs_at_once)
        return (summary for chunk in chunks for summary in self._engine.summarize(chunk, settings))


def _record(text: object, number: int) -> Record:
    if not isinstance(text, str):
        raise TypeError(f"text {number} must be a str, not {type(text).__name__}")
    return text_record(text, number)
