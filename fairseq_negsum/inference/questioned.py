"""An engine that answers `ask` in place of summarizing, where that is given."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from fairseq_negsum.base.errors import ModelError
from fairseq_negsum.inference.engine import Engine, Explanation, Summary
from fairseq_negsum.text.records import Record
from fairseq_negsum.writers.loading import Writers
from fairseq_negsum.writers.options import Options


class Questioned:
    def __init__(self, engine: Engine, writers: Writers) -> None:
        self.name, self.inputs_at_once = engine.name, engine.inputs_at_once
        self.engine, self._writers, self.options = engine, writers, tuple(dict.fromkeys((*engine.options, "ask")))

    def summarize(self, records: Sequence[Record], options: Options) -> Iterable[Summary]:
        return self._suited(options).summarize(records, options)

    def explain(self, record: Record, options: Options) -> Explanation:
        return self._suited(options).explain(record, options)

    def _suited(self, options: Options) -> Engine:
        if options.ask is None:
            return self.engine
        options.require_among(self._answering.options, self._answering.name)
        return self._answering

    @cached_property
    def _answering(self) -> Engine:
        from fairseq_negsum.inference.answering import Answering

        if not self._writers.follow_instructions:
            raise ModelError("--ask needs an instruction model. Name one with --writer, such as smollm3")
        return Answering(self._writers.large)
