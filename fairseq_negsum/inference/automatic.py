"""Gives each input to its ready model and its writer, and loads those when they are first needed."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, cast

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import ModelError, NegsumError
from fairseq_negsum.inference import choice
from fairseq_negsum.inference.engine import Engine, Explanation, Summary
from fairseq_negsum.text.records import Record
from fairseq_negsum.writers.loading import Writers
from fairseq_negsum.writers.options import FOR_ANY_MODEL, Options

if TYPE_CHECKING:
    from fairseq_negsum.inference.abstractive import Abstractive

logger = logging.getLogger(__name__)

WRITTEN = ("chat", "chat-small", "ticket", "thread")
"""The ready models that are a prompt to a writer."""
ANY_FORM = "any"
"""In place of one of those: whichever suits the input, also an article."""
_TOLD = "told"  # The one engine of an instruction model, which so gets all its inputs in one batch.
_SURELY_SHORT = 1000  # Characters.


class Automatic:
    name, inputs_at_once = "the ready models", 96
    options = tuple(field.name for field in fields(Options))

    def __init__(self, model: str | None, writers: Writers, hardware: Hardware, load: Callable[[str], Engine]) -> None:
        """`load` gives the engine of `meeting` or `extract`. A model that is named is loaded now."""
        self._model, self._writers, self._hardware, self._load = model, writers, hardware, load
        self._engines, self._warned = dict[str, Engine](), set[str]()
        if model is not None:
            engine = self._engine(self._key(model, None))
            self.name, self.options = engine.name, engine.options

    def summarize(self, records: Sequence[Record], options: Options) -> Iterator[Summary]:
        """Each engine gets all of its inputs at once, but only when the first of them is due."""
        keys = [self._key(self._form(own, options), own) if own.text.strip() else None for own in records]
        started: dict[str, Iterator[Summary]] = {}
        for record, key in zip(records, keys, strict=True):
            if key is None:  # A blank input is worth no model.
                yield Summary(summary="", kind=options.kind or record.kind, spans=None if self._model else ())
                continue
            if key not in started:
                own = [other for other, its in zip(records, keys, strict=True) if its == key]
                started[key] = iter(self._suited(key, record, options).summarize(own, options))
            yield next(started[key])

    def explain(self, record: Record, options: Options) -> Explanation:
        return self._suited(self._key(self._form(record, options), record), record, options).explain(record, options)

    def _form(self, record: Record, options: Options) -> str:
        def is_long(record: Record) -> bool:
            if len(record.text) <= _SURELY_SHORT or self._writers.follow_instructions:
                return choice.words(record) > choice.MEETING_WORDS
            return not cast("Abstractive", self._engine("chat")).reads_whole(record, options)

        if self._model not in (None, ANY_FORM):
            return self._model or ""
        if (form := choice.model_for(record, options, is_long)) == "thread" and not self._writers.follow_instructions:
            return "meeting" if is_long(record) else "chat"
        return "article" if form == "extract" and self._model else form

    def _key(self, form: str, record: Record | None) -> str:
        if form in ("meeting", "extract"):
            return form
        is_small = form == "chat-small" or (form == "chat" and not (record and choice.flan_spoils(record)))
        if (is_small and self._writers.name is None) or not self._writers.follow_instructions:
            return form
        return _TOLD

    def _engine(self, key: str) -> Engine:
        if key not in self._engines:
            try:
                self._engines[key] = self._made(key)
            except NegsumError as error:
                raise ModelError(str(error)) from error
        return self._engines[key]

    def _made(self, key: str) -> Engine:
        if key == _TOLD:
            from fairseq_negsum.inference.telling import Telling

            return Telling(self._writers.large, self._form)
        if key not in WRITTEN:
            return self._load(key)
        from fairseq_negsum.inference.ready import Ready

        return Ready(key, self._writers.small("chat-small" if key == "chat-small" else "chat"), self._hardware)

    def _suited(self, key: str, record: Record, options: Options) -> Engine:
        """In a mixed file, a flag of encoder-decoders is for the inputs that one writes."""
        engine = self._engine(key)
        if key == "extract":
            try:
                options.require_among(engine.options, engine.name)
            except NegsumError as error:
                raise NegsumError(f"{record.place}: {error}. Choose another with --model") from error
        for name in sorted(options.given().keys() - {*FOR_ANY_MODEL, *engine.options, *self._warned}):
            self._warned.add(name)
            message = "--%s does nothing for %s and others that go to %s. See --model and --writer"
            logger.warning(message, name.replace("_", "-"), record.place, engine.name)
        return engine
