"""The published models that write and check, each at a pinned revision and loaded once."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from weakref import WeakValueDictionary

from fairseq_negsum.base import hub
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.model_folder import WEIGHTS_FILE
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.seq2seq.conversion import FOLDER, converted
from fairseq_negsum.writers.seq2seq.fast import Fast
from fairseq_negsum.writers.seq2seq.settings import LENGTH_STEP, Settings

logger = logging.getLogger(__name__)

PROMPT = "Dialogue: {text}\nWhat was going on in that conversation?"
_POSITIONS = 1024  # T5's positions are relative, and Flan trained it on longer inputs than its configuration's 512.
# Only long repeats are blocked, since a name can be five tokens, and must be free to stand twice.
_DECODING = Options(prompt=PROMPT, beam=4, lenpen=1.0, max_len=100, no_repeat_ngram_size=8)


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


MODELS = {
    "chat": Published("google/flan-t5-large", "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a", 3.1, 0.8),
    "chat-small": Published("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2", 1.0, 0.3),
}
_loaded: WeakValueDictionary[tuple[Published, Hardware], Fast] = WeakValueDictionary()


def shared_model(name: str, hardware: Hardware) -> Fast:
    def load(folder: Path) -> Fast:
        return Fast(folder / FOLDER, as_ready(Settings.read(folder, name)), hardware, LENGTH_STEP)

    published = MODELS[name]
    if (model := _loaded.get((published, hardware))) is None:
        model = _loaded[published, hardware] = converted(published.name, published.revision, load, published.fetch)
    return model


def as_ready(settings: Settings) -> Settings:
    return replace(settings, options=_DECODING, source_positions=_POSITIONS)
