"""An engine whose summaries come with their check, where that is asked for."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from fairseq_negsum.checking.results import check_model
from fairseq_negsum.inference.engine import Engine, Explanation, Summary
from fairseq_negsum.text.records import Record
from fairseq_negsum.writers.loading import Writers
from fairseq_negsum.writers.options import Options

if TYPE_CHECKING:
    from fairseq_negsum.checking.checker import Checker


class Checked:
    def __init__(self, engine: Engine, model: str | None, writers: Writers) -> None:
        self.name, self.options, self.inputs_at_once = engine.name, engine.options, engine.inputs_at_once
        self.engine, self._model, self._writers = engine, check_model(model), writers
        self._checkers: dict[str | None, Checker] = {}

    def summarize(self, records: Sequence[Record], options: Options) -> Iterable[Summary]:
        summaries = self.engine.summarize(records, options)
        return map(self._checked, records, summaries) if options.check else summaries

    def explain(self, record: Record, options: Options) -> Explanation:
        """With the check unasked, where that needs no other model."""
        found = self.engine.explain(record, options)
        if options.check is None and found.writer in ("chat", "chat-small") and self._model in (None, found.writer):
            return replace(found, summary=self._checked(record, found.summary, found.writer))
        return replace(found, summary=self._checked(record, found.summary)) if options.check else found

    def _checked(self, record: Record, summary: Summary, model: str | None = None) -> Summary:
        from fairseq_negsum.checking.checker import Checker

        if (model := model or self._model) not in self._checkers:
            self._checkers[model] = Checker(model, self._writers)
        return replace(summary, check=self._checkers[model](record, summary.summary, summary.kind))
