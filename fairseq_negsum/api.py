"""The Python interface."""

from __future__ import annotations

import logging
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, count, repeat, starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import ModelError, NegsumError
from fairseq_negsum.base.requirements import require_fairseq
from fairseq_negsum.base.workers import chunked, ready_chunks
from fairseq_negsum.checking.results import Check, CheckedSentence
from fairseq_negsum.cues import Cue, register_cue
from fairseq_negsum.evaluation.comparison import Comparison, compare
from fairseq_negsum.evaluation.scoring import score
from fairseq_negsum.inference.checked import Checked
from fairseq_negsum.inference.engine import Engine, Explanation, Item, Statement, Summary, attempt
from fairseq_negsum.inference.loading import READY, load_engine
from fairseq_negsum.metrics.examples import plain_summary
from fairseq_negsum.metrics.results import Score, Scores
from fairseq_negsum.outputs.files import Output
from fairseq_negsum.outputs.pages import require_page_path
from fairseq_negsum.outputs.reporting import reported
from fairseq_negsum.outputs.results import Result, of_check, of_summary
from fairseq_negsum.readers.fields import Fields
from fairseq_negsum.readers.inputs import PathName, ReadArguments, given_fields, path_names, read_inputs
from fairseq_negsum.readers.records import messages_record, text_record
from fairseq_negsum.text.masking import masked
from fairseq_negsum.text.records import Failure, Kind, Record
from fairseq_negsum.text.turns import Dialogue, Turn
from fairseq_negsum.writers.loading import Writers
from fairseq_negsum.writers.options import OptionArguments, Options

if TYPE_CHECKING:
    from fairseq_negsum.checking.checker import Checker

__all__ = [
    "Check", "CheckedSentence", "Comparison", "Cue", "Dialogue", "Explanation", "Item", "NegsumError", "Record",
    "Score", "Scores", "Statement", "Summarizer", "Summary", "Turn", "check", "compare", "read", "register",
    "register_cue", "score",
]  # fmt: skip

logger = logging.getLogger(__name__)

Messages = Sequence[Mapping[str, Any]]
"""One dialogue, as `{"role": ..., "content": ...}` or `{"speaker": ..., "text": ...}` for each turn."""
Input = str | Messages | Record | Failure
"""The last two are what the readers give."""


class CheckArguments(TypedDict, total=False):
    model: str | None
    """`both`, the default, `writer`, `chat` or `chat-small`."""
    writer: str | None
    endpoint: str | None
    kind: Kind | None
    masking: bool | None
    device: str | None
    threads: int | None


class FileArguments(ReadArguments, OptionArguments):
    pass


@dataclass(frozen=True)
class Loading:
    """The arguments of `Summarizer.load`. A run goes on from another only where all but `threads` are the same."""

    model: str | None
    device: str | None
    threads: int | None
    fast: bool
    check_model: str | None
    writer: str | None = None
    endpoint: str | None = None

    @property
    def paths(self) -> list[str]:
        """Those that may name a file or a folder, whose changes count too."""
        return list(filter(None, [self.model, self.writer]))

    def engine(self) -> Engine:
        name, hardware = self.model, Hardware(self.device, self.threads)
        if (
            name is None
            or name in READY
            or not (Path(name).is_file() or (name.endswith(".pt") and not Path(name).is_dir()))
        ):
            writers = Writers(self.writer, self.endpoint, hardware, self.fast)
            return Checked(load_engine(name, writers, self.fast), self.check_model, writers)
        require_fairseq()
        from fairseq_negsum.prepare.export import Request, export

        with tempfile.TemporaryDirectory() as folder:
            export(Request([Path(name)], fast=self.fast), Path(folder, "model"))
            return replace(self, model=str(Path(folder, "model"))).engine()


def read(
    path: PathName | Iterable[PathName],
    *,
    kind: Kind | None = None,
    on_error: Callable[[NegsumError], object] | None = None,
    **options: Unpack[ReadArguments],
) -> list[Record]:
    """The records that `negsum read` shows. One that cannot be read raises its error, or gives it to `on_error`."""
    if unknown := options.keys() - ReadArguments.__annotations__:
        raise TypeError(f"read() got an unexpected keyword argument {min(unknown)!r}")
    records, fields = [], given_fields({**options, **Options(kind=kind).given()})
    for item in read_inputs(path_names(path), fields, options.get("limit")):
        if isinstance(item, Record):
            records.append(replace(item, known_kind=kind or item.known_kind))
        elif on_error is None:
            raise item.error
        else:
            on_error(item.error)
    return records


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

    def __init__(self, loading: Loading) -> None:
        """Use `load`."""
        self.loading = loading

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        writer: str | os.PathLike[str] | None = None,
        endpoint: str | None = None,
        device: str | None = None,
        threads: int | None = None,
        fast: bool = False,
        check_model: str | None = None,
        lazy: bool = False,
    ) -> Summarizer:
        """`model` is a ready model's name, a model folder, a checkpoint or a Hugging Face model's name.

        With None, each input gets the ready model that suits it, which is loaded when it is first needed. Without
        `device`, a GPU is used where one works. `fast` runs an encoder-decoder under CTranslate2, in 8-bit integers.
        `writer` writes for the ready models, on the server `endpoint` if that is given. `check_model` is the model
        behind the option `check`. With `lazy`, any model is loaded only when it is needed.
        """
        model, writer = (None if own is None else os.fspath(own) for own in (model, writer))
        summarizer = cls(Loading(model, device, threads, fast, check_model, writer, endpoint))
        if not lazy:
            _ = summarizer._engine
        return summarizer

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
        records = map(_record, _each(texts), count(), repeat(settings))
        chunks = chunked(records, self._engine.inputs_at_once)
        return (summary for chunk in chunks for summary in self._engine.summarize(chunk, settings))

    def attempt(
        self, texts: Input | Iterable[Input], **options: Unpack[OptionArguments]
    ) -> Iterator[Summary | NegsumError]:
        """Like `stream`, but an input that fails gives its error, and a slow source holds back no summary."""
        return (result for _, result in self._attempts(texts, self._options(options)))

    def results(self, texts: Input | Iterable[Input], **options: Unpack[OptionArguments]) -> Iterator[Result]:
        """Like `attempt`, but each as the object that `negsum summarize --json` prints."""
        return starmap(of_summary, self._attempts(texts, Options(**options)))

    def summarize_file(
        self,
        source: PathName | Iterable[PathName],
        out: PathName,
        *,
        overwrite: bool = False,
        **options: Unpack[FileArguments],
    ) -> list[Result]:
        """`negsum summarize SOURCE --out OUT`. Gives what `results` does, and raises where nothing is written."""
        given: dict[str, Any] = {key: own for key, own in options.items() if key not in ReadArguments.__annotations__}
        files, encoding, settings = path_names(source), options.get("encoding"), Options(**given)
        output = Output(Path(out), files, overwrite=overwrite, encoding=encoding, also_read=self.loading.paths)
        fields = given_fields({**vars(self.loading), **options}, output.kept)
        found = output.write(
            read_inputs(files, fields, options.get("limit")),
            lambda items: reported(self.results(items, **given), "summarized"),
            (replace(self.loading, threads=None), settings),
        )
        if not found:
            raise NegsumError(f"{', '.join(files)}: there is nothing to summarize")
        return found

    def explain(self, text: Input, **options: Unpack[OptionArguments]) -> Explanation:
        """The summary, with what it rests on."""
        record = _record(text, 0, Options(**options))
        return self._engine.explain(record, self._options(options))

    def explain_page(
        self,
        texts: Input | Iterable[Input],
        out: PathName,
        *,
        overwrite: bool = False,
        **options: Unpack[OptionArguments],
    ) -> list[Explanation | NegsumError]:
        """Writes the page of `negsum explain`. Gives each input's explanation, or why it has none."""
        from tqdm import tqdm

        from fairseq_negsum.outputs.pages.explanation import write_explanations

        require_page_path(Path(out), overwrite)
        items = list(map(_item, _each(texts), count(), repeat(Options(**options))))
        if len(failures := [item for item in items if isinstance(item, Failure)]) == len(items):
            raise failures[0].error if failures else NegsumError("there is nothing to explain")
        settings, found = self._options(options), list[tuple[str, Explanation | NegsumError]]()
        for item in tqdm(items, "explained", unit=" inputs", delay=3, leave=False):
            try:
                if isinstance(item, Failure):
                    raise item.error
                found.append((item.id, self._engine.explain(item, settings)))
            except ModelError:
                raise
            except NegsumError as error:
                logger.error("%s", error)
                found.append((item.id, error))
        write_explanations(Path(out), found, self.loading.model, overwrite)
        return [own for _, own in found]

    @cached_property
    def _engine(self) -> Engine:
        return self.loading.engine()

    def _attempts(
        self, texts: Input | Iterable[Input], options: Options
    ) -> Iterator[tuple[Record | Failure, Summary | NegsumError]]:
        """A lazy model is loaded for the first input that can be read, so that a mistyped name fails at once."""
        items = map(_item, each := _each(texts), count(), repeat(options))
        while isinstance(first := next(items, None), Failure):
            yield first, first.error
        if first is not None:
            options.require_among(self._engine.options, self._engine.name)
            chunks = chunked if isinstance(each, Sequence) else ready_chunks
            for chunk in chunks(chain([first], items), self._engine.inputs_at_once):
                yield from zip(chunk, attempt(self._engine, chunk, options), strict=True)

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
    settings = Options(kind=options.pop("kind", None), masking=options.pop("masking", None))
    records = list(map(_record, _each(sources), count(), repeat(settings)))
    texts = [summaries] if isinstance(summaries, str | Summary) else list(summaries)
    if isinstance(summaries, Mapping) or not all(isinstance(text, str | Summary) for text in texts):
        raise TypeError("expected a summary, or a list of them, as str or Summary")
    if len(texts) != len(records):
        raise NegsumError(f"there are {len(records):,} sources, but {len(texts):,} summaries")
    checker = _checker(**options)
    checks = [
        checker(record, plain_summary(str(text)), settings.kind) for record, text in zip(records, texts, strict=True)
    ]
    return checks[0] if _is_one(sources) else checks


def check_result(item: Record | Failure, **options: Unpack[CheckArguments]) -> tuple[Record | Failure, Result]:
    """The input as the checker read it, and what `negsum check --json` prints for the summary that it holds."""
    settings = Options(kind=options.pop("kind", None), masking=options.pop("masking", None))
    if isinstance(item := _item(item, 0, settings), Failure):
        return item, of_check(item, item.error)
    if item.summary is None:
        hint = "Give it in a field 'summary', or with --summary-field, --summary or --summaries"
        return item, of_check(item, NegsumError(f"{item.place}: there is no summary to check. {hint}"))
    return item, of_check(item, _checker(**options)(item, plain_summary(item.summary), settings.kind))


@lru_cache(maxsize=1)
def _checker(
    model: str | None = None,
    writer: str | None = None,
    endpoint: str | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Checker:
    from fairseq_negsum.checking.checker import Checker

    return Checker(model, Writers(writer, endpoint, Hardware(device, threads)))


def _is_one(texts: object) -> bool:
    return isinstance(texts, str | Record) or (
        isinstance(texts, Sequence) and bool(texts) and isinstance(texts[0], Mapping)
    )


def _each(texts: Any) -> Iterable[object]:
    if isinstance(texts, Mapping):
        raise TypeError("expected a text, a list of messages, or a list of those, not a dictionary")
    return [texts] if _is_one(texts) else texts


def _record(text: Any, number: int, options: Options) -> Record:
    """The one place where an input becomes what the engines and the checker read, and what results refer to."""
    if isinstance(text, Failure):
        raise text.error
    if not _is_one(text):
        raise TypeError(f"text {number} must be a str or a list of messages, not {type(text).__name__}")
    if isinstance(text, str):
        text = text_record(text, number, Fields(kind=options.kind))
    record = text if isinstance(text, Record) else messages_record(text, number)
    return record if options.masking is False else masked(record)


def _item(text: object, number: int, options: Options) -> Record | Failure:
    try:
        return _record(text, number, options)
    except NegsumError as error:
        return text if isinstance(text, Failure) else Failure(str(number), error)
