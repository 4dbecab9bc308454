"""The ready models: questions to a published model. docs/results.md has their scores."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference.abstractive import Abstractive, Question
from fairseq_negsum.inference.length import Draft
from fairseq_negsum.inference.owners import with_owners
from fairseq_negsum.inference.small_talk import without_inventions
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.parts import Part
from fairseq_negsum.writers.published import shared_model


@dataclass(frozen=True)
class Recipe:
    model: str
    """One of `MODELS`."""
    questions: Sequence[Question] = ()
    """In place of the prompt."""


RECIPES = {
    "chat": Recipe("chat"),
    "chat-small": Recipe("chat-small"),
    # The second answer also says how it stands. A third question, for the outcome, invents happy endings.
    "ticket": Recipe(
        "chat",
        [
            Question("Dialogue: {text}\nWhat is the customer complaining about or asking for?", "The customer"),
            Question("Dialogue: {text}\nWhat did the agent tell the customer in the end?", "The agent"),
        ],
    ),
}


def load(name: str, hardware: Hardware, fast: bool) -> "Ready":
    """Always under CTranslate2."""
    return Ready(name, hardware)


class Guarded(Abstractive):
    """Mends the errors that are known of the published models."""

    def revised(self, draft: Draft, part: Part) -> Draft:
        return [kept for own in draft for kept in without_inventions(with_owners(own, part.turns), part.turns)]


class Ready(Guarded):
    names_speakers = True

    def __init__(self, name: str, hardware: Hardware) -> None:
        self.writer = RECIPES[name].model
        super().__init__(shared_model(self.writer, hardware), hardware)
        self.name, self._questions = f"the model {name}", RECIPES[name].questions

    def questions(self, options: Options) -> Sequence[Question]:
        return self._questions if self._questions and options.prompt is None else super().questions(options)
