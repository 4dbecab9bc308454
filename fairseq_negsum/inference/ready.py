"""The ready models: settings over a published model, at a pinned revision. docs/results.md has their scores."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from fairseq_negsum.base import hub
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference.abstractive import Abstractive, Question
from fairseq_negsum.inference.length import Draft
from fairseq_negsum.inference.model_folder import WEIGHTS_FILE
from fairseq_negsum.inference.options import Options
from fairseq_negsum.inference.owners import with_owners
from fairseq_negsum.inference.parts import Part
from fairseq_negsum.inference.seq2seq.conversion import FOLDER, converted
from fairseq_negsum.inference.seq2seq.fast import Fast
from fairseq_negsum.inference.seq2seq.settings import Settings
from fairseq_negsum.inference.small_talk import without_inventions

logger = logging.getLogger(__name__)

_POSITIONS = 1024  # T5's positions are relative, and Flan trained it on longer inputs than its configuration's 512.
_LENGTH_STEP = 32
# Only long repeats are blocked, since a name can be five tokens, and must be free to stand twice.
_DECODING = Options(
    prompt="Dialogue: {text}\nWhat was going on in that conversation?",
    beam=4,
    lenpen=1.0,
    max_len=100,
    no_repeat_ngram_size=8,
)


@dataclass(frozen=True)
class Published:
    name: str
    revision: str
    gigabytes: float
    converted_gigabytes: float

    def fetch(self) -> None:
        from huggingface_hub import try_to_load_from_cache

        if not isinstance(try_to_load_from_cache(self.name, WEIGHTS_FILE, revision=self.revision), str):
            logger.info(
                "Downloading %s (%.1f GB, Apache-2.0) from Hugging Face, once. Its converted copy takes %.1f GB more",
                *(self.name, self.gigabytes, self.converted_gigabytes),
            )
            hub.download(self.name, WEIGHTS_FILE, self.revision)


@dataclass(frozen=True)
class Recipe:
    model: Published
    questions: Sequence[Question] = ()
    """In place of the prompt."""


_LARGE = Published("google/flan-t5-large", "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a", 3.1, 0.8)
_BASE = Published("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2", 1.0, 0.3)
RECIPES = {
    "chat": Recipe(_LARGE),
    "chat-small": Recipe(_BASE),
    # The second answer also says how it stands. A third question, for the outcome, invents happy endings.
    "ticket": Recipe(
        _LARGE,
        [
            Question("Dialogue: {text}\nWhat is the customer complaining about or asking for?", "The customer"),
            Question("Dialogue: {text}\nWhat did the agent tell the customer in the end?", "The agent"),
        ],
    ),
}
_loaded: WeakValueDictionary[tuple[Published, Hardware], Fast] = WeakValueDictionary()


def load(name: str, hardware: Hardware, fast: bool) -> "Ready":
    """Always under CTranslate2. Two ready models over one published model share it."""
    published = RECIPES[name].model
    if (model := _loaded.get((published, hardware))) is None:
        folder = converted(published.name, published.revision, published.fetch)
        settings = replace(Settings.read(folder, name), options=_DECODING, source_positions=_POSITIONS)
        model = _loaded[published, hardware] = Fast(folder / FOLDER, settings, hardware, _LENGTH_STEP)
    return Ready(name, model, hardware)


class Ready(Abstractive):
    names_speakers = True

    def __init__(self, name: str, model: Fast, hardware: Hardware) -> None:
        super().__init__(model, hardware)
        self.name, self._questions = f"the model {name}", RECIPES[name].questions

    def questions(self, options: Options) -> Sequence[Question]:
        return self._questions if self._questions and options.prompt is None else super().questions(options)

    def revised(self, draft: Draft, part: Part) -> Draft:
        return [kept for own in draft for kept in without_inventions(with_owners(own, part.turns), part.turns)]
