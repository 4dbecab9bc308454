"""An engine whose summaries come with their check, where that is asked for."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.checking.results import check_model
from fairseq_negsum.inference.engine import Engine, Explanation, Summary
from fairseq_negsum.text.records import Record
from fairseq_negsum.writers.options import Options

if TYPE_CHECKING:
    from fairseq_negsum.checking.checker import Checker


class Checked:
    def __init__(self, engine: Engine, model: str | None, hardware: Hardware) -> None:
        self.name, self.options, self.inputs_at_once = engine.name, engine.options, engine.inputs_at_once
        self._engine, self._model, self._hardware = engine, check_model(model), hardware

    def summarize(self, records: Sequence[Record], options: Options) -> Iterable[Summary]:
        summaries = self._engine.summarize(records, options)
        return map(self._checked, records, summaries) if options.check else summaries

    def explain(self, record: Record, options: Options) -> Explanation:
        """With the check unasked, where that needs no other model."""
        found = self._engine.explain(record, options)
        is_wanted = found.writer == self._model if options.check is None else options.check
        return replace(found, summary=self._checked(record, found.summary)) if is_wanted else found

    def _checked(self, record: Record, summary: Summary) -> Summary:
        return replace(summary, check=self._checker(record, summary.summary, summary.kind))

    @cached_property
    def _checker(self) -> "Checker":
        from fairseq_negsum.checking.checker import Checker

        return Checker(self._model, self._hardware)
