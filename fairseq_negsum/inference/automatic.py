"""Chooses a ready model for each input, and loads it when it is first needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields

from fairseq_negsum.base.errors import ModelError, NegsumError
from fairseq_negsum.inference.engine import Engine, Explanation, Summary
from fairseq_negsum.inference.options import Options
from fairseq_negsum.inference.roles import role
from fairseq_negsum.text.records import Record

_ONLY_FOR_EXTRACTS = {"max_edus", "grammatical", "trigram_blocking"}


def model_for(record: Record, options: Options) -> str:
    if (options.kind or record.kind) == "article" or options.given().keys() & _ONLY_FOR_EXTRACTS:
        return "extract"
    return "ticket" if {role(turn.speaker) for turn in record.turns} >= {"customer", "agent"} else "chat"


class Automatic:
    name, inputs_at_once = "the ready models", 96
    options = tuple(field.name for field in fields(Options))

    def __init__(self, load: Callable[[str], Engine]) -> None:
        self._load, self._engines = load, dict[str, Engine]()

    def summarize(self, records: Sequence[Record], options: Options) -> Iterator[Summary]:
        """Each model gets all of its inputs at once, but only when the first of them is due."""
        names = [model_for(record, options) if record.text.strip() else None for record in records]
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
        return self._engine(model_for(record, options), record, options).explain(record, options)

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
