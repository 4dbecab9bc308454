"""Chooses a ready model for each input, and loads it when it is first needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, cast

from fairseq_negsum.base.errors import ModelError, NegsumError
from fairseq_negsum.inference.engine import Engine, Explanation, Summary
from fairseq_negsum.inference.minutes.cleaning import is_raw
from fairseq_negsum.inference.roles import role
from fairseq_negsum.text.records import Record
from fairseq_negsum.writers.options import Options

if TYPE_CHECKING:
    from fairseq_negsum.inference.abstractive import Abstractive

_ONLY_FOR_EXTRACTS = {"max_edus", "usual_words", "grammatical", "trigram_blocking"}
_FOR_ANY_MODEL = {"kind", "check", "max_words"}
_SURELY_SHORT = 1000  # Characters.


def model_for(record: Record, options: Options, is_too_long: Callable[[Record], bool]) -> str:
    """`is_too_long` is for the chat model, and may load it."""
    if (options.kind or record.kind) == "article" or options.given().keys() & _ONLY_FOR_EXTRACTS:
        return "extract"
    if {role(turn.speaker) for turn in record.turns} >= {"customer", "agent"}:
        return "ticket"
    if not options.given().keys() <= _FOR_ANY_MODEL:
        return "chat"
    return "meeting" if is_raw(record.turns) or (len(record.text) > _SURELY_SHORT and is_too_long(record)) else "chat"


class Automatic:
    name, inputs_at_once = "the ready models", 96
    options = tuple(field.name for field in fields(Options))

    def __init__(self, load: Callable[[str], Engine]) -> None:
        self._load, self._engines = load, dict[str, Engine]()

    def summarize(self, records: Sequence[Record], options: Options) -> Iterator[Summary]:
        """Each model gets all of its inputs at once, but only when the first of them is due."""
        names = [self._name(record, options) if record.text.strip() else None for record in records]
        started: dict[str, Iterator[Summary]] = {}
        for record, name in zip(records, names, strict=True):
            if name is None:  # A blank input is worth no model.
                yield Summary(summary="", kind=options.kind or record.kind)
                continue
            if name not in started:
                own = [other for other, its in zip(records, names, strict=True) if its == name]
                started[name] = iter(self._engine(name, record, options).summarize(own, options))
            yield next(started[name])

    def explain(self, record: Record, options: Options) -> Explanation:
        return self._engine(self._name(record, options), record, options).explain(record, options)

    def _name(self, record: Record, options: Options) -> str:
        def is_too_long(record: Record) -> bool:
            return not cast("Abstractive", self._engine("chat", record, options)).reads_whole(record, options)

        return model_for(record, options, is_too_long)

    def _engine(self, name: str, record: Record, options: Options) -> Engine:
        if name not in self._engines:
            try:
                self._engines[name] = self._load(name)
            except NegsumError as error:
                raise ModelError(str(error)) from error
        try:
            options.require_among(self._engines[name].options, self._engines[name].name)
        except NegsumError as error:
            raise NegsumError(f"{record.place}: {error}. Choose another with --model") from error
        return self._engines[name]
