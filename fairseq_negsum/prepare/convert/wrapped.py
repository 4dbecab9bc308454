"""Describes the Hugging Face encoder-decoder that `hf_seq2seq` is to wrap."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from fairseq_negsum.base.hub import load_model, load_tokenizer, settings_folder
from fairseq_negsum.base.model_folder import model_manifest
from fairseq_negsum.inference.loading import published_name
from fairseq_negsum.plugin.data.base_model import AUTO_CLASS, BaseModel, weights_checksum
from fairseq_negsum.text.vocabulary.prompted import Frame, PromptedVocabulary
from fairseq_negsum.writers import published
from fairseq_negsum.writers.seq2seq.settings import FILES, Settings


class Wrapped:
    """`model` is a ready model, a folder or a name on the hub."""

    def __init__(self, model: str) -> None:
        self._ready, self._name, self._revision = published_name(model), model, None
        if self._ready is not None:
            pinned = published.MODELS[self._ready]
            self._name, self._revision = pinned.name, pinned.revision
            pinned.fetch()
        folder = settings_folder(self._name, FILES, self._revision)
        self.settings = Settings.read(folder, model)
        if self._ready is not None:
            self.settings = published.as_ready(self.settings)
        if Path(self._name).is_dir():
            self._name, self._revision = str(folder.resolve()), None
            self._ready = self._ready or (model_manifest(self._name) or {}).get("ready")
        else:
            self._revision = folder.name
        self.tokenizer = load_tokenizer(self._name, revision=self._revision)
        self.network = load_model(AUTO_CLASS, self._name, revision=self._revision)

    def vocabulary(self, prompt: str) -> PromptedVocabulary:
        own, specials = self.settings, list[int | None]([None] * 4)
        # A token serves as one special only, and fairseq needs the end token most.
        for place, row in ((2, own.eos), (1, own.pad), (3, self.tokenizer.unk_token_id), (0, own.bos)):
            specials[place] = None if row in specials else row
        frame = Frame(prompt, len(self.network.get_output_embeddings().weight), specials, list(own.forced))
        return PromptedVocabulary(self.tokenizer.backend_tokenizer.to_str(), frame)

    def base_model(self, rows: Sequence[int | None], names_speakers: bool) -> BaseModel:
        network, own = self.network, self.settings
        tied = network.get_output_embeddings().weight is network.get_decoder().get_input_embeddings().weight
        config = network.config
        if not tied:
            config.tie_word_embeddings = False
        if self._ready is not None:
            config.n_positions = own.source_positions
        config.task_specific_params = None  # They would speak for the model as it was before training.
        with tempfile.TemporaryDirectory() as folder:
            config.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
            files = {path.name: path.read_text(encoding="utf-8") for path in sorted(Path(folder).glob("*.json"))}
        return BaseModel(
            self._name, self._revision, weights_checksum(network), self._ready, own.start, own.source_positions,
            own.target_positions, tied, list(rows), files, names_speakers,
        )  # fmt: skip
